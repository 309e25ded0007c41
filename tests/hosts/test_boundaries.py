"""Only `hosts/` tells one host from another."""

import ast
import re

from shop import REPOSITORY

from tiers import hosts


def modules(*folders):
    return [path for folder in folders for path in (REPOSITORY / folder).rglob("*.py")]


def test_no_host_is_named_in_the_hooks():
    named = re.compile("|".join(hosts.NAMES), re.IGNORECASE)
    assert [path.name for path in modules("hooks") if named.search(path.read_text("utf-8"))] == []


def test_nothing_outside_the_hosts_compares_with_a_hosts_name_or_imports_one():
    packages = tuple(f"tiers.hosts.{name}" for name in hosts.NAMES)
    found = []
    for path in modules("tiers", "cli"):
        if path.is_relative_to(REPOSITORY / "tiers/hosts"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_import = isinstance(node, ast.ImportFrom) and str(node.module).startswith(packages)
            if (is_import and not is_own_client(path, node)) or compares_with_a_host(node):
                found.append(f"{path.name}: {ast.unparse(node)}")
    assert found == []


def is_own_client(path, node):
    """The thinker that is named after a host runs that host's program."""
    own = f"from tiers.hosts.{path.stem} import client"
    return path.parent.name == "thinkers" and ast.unparse(node) == own


def compares_with_a_host(node):
    # One of the thinkers is called "claude" too.
    if not isinstance(node, ast.Compare | ast.MatchValue) or "thinker" in ast.unparse(node):
        return False
    return any(isinstance(n, ast.Constant) and n.value in hosts.NAMES for n in ast.walk(node))
