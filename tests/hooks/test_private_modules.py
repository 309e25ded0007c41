"""Hooks use CPython's private `_json` and `_sqlite3` to start faster.

A hook hides its own failure, so these tests are what would notice a change in a new Python.
"""

import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.hooks import wire
from tiers.state import connection

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
REPLIES = st.recursive(
    st.booleans() | st.text(),
    lambda inner: st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, st.booleans())
def test_payloads_parse_as_with_json(value, is_escaped):
    data = json.dumps({"a": value}, ensure_ascii=is_escaped).encode()
    assert wire.parse(data) == json.loads(data)


@given(REPLIES)
def test_replies_are_written_as_with_json(reply):
    assert wire.encode(reply) == json.dumps(reply)


def test_the_private_sqlite_names_are_the_public_ones():
    assert connection.connect is sqlite3.connect
    assert connection.Connection is sqlite3.Connection
    assert connection.DatabaseError is sqlite3.DatabaseError


@pytest.mark.parametrize(
    "use",
    [
        "import _json; assert _json.make_scanner and _json.encode_basestring_ascii('é')",
        "import _sqlite3; assert _sqlite3.connect(':memory:').execute('SELECT ?', (1,)).fetchone()",
    ],
)
def test_they_work_without_their_public_packages(use):
    check = f"{use}; import sys; assert not {{'json', 'sqlite3', 're'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-I", "-S", "-c", check], check=True)


def test_sqlite_loads_without_functools_and_leaves_the_real_one_to_others():
    check = (
        f"import sys; sys.path.append({str(Path(connection.__file__).parents[2])!r})\n"
        "from tiers.state.quick_sqlite import connect\n"
        "assert connect(':memory:').execute('SELECT ?', (1,)).fetchone() == (1,)\n"
        "assert not {'functools', 'collections'} & set(sys.modules)\n"
        "from functools import partial"
    )
    subprocess.run([sys.executable, "-I", "-S", "-c", check], check=True)
