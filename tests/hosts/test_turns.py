"""What readers carry from one read to the next, as 1.1.0 stored it."""

import json

from tiers.hosts.events import Origin
from tiers.hosts.hook_events import Edit
from tiers.hosts.turns import Carried, edit_call

OTHERS = {"task": "Fix the cart.", "calls": {"c": ["Bash", "ls", ""]}, "logged_calls": {}}


def saved(stored):
    stored = json.loads(json.dumps(stored))
    Carried.load(stored).save(stored)
    return json.loads(json.dumps(stored))


def test_a_cursor_keeps_its_names_and_what_others_put_there():
    stored = OTHERS | {"agent_type": "Explore", "context": "turn", "version": "2.1.50"}
    stored |= {"prompts": {"u": "ab12"}, "waiting": [[7, "Use uv."]], "timed": ["cd34"]}
    assert saved(stored) == stored


def test_a_field_that_is_reset_leaves_the_cursor():
    stored = OTHERS | {"rewound": "u"}
    Carried().save(stored)
    assert stored == OTHERS


def test_opencodes_earlier_names_are_read():
    stored = {"prompts": ["msg_1"], "undone": "msg_2"}
    assert saved(stored) == {"prompt_ids": ["msg_1"], "rewound": "msg_2"}


def test_a_damaged_field_costs_only_the_readers_part():
    assert saved(OTHERS | {"recent": 7}) == OTHERS


def test_an_edit_gives_its_new_lines_without_secrets():
    edit = Edit(".env", added="A=1\nKEY=9f8e", removed="A=1")
    assert edit_call(Origin(1, None, "", ""), "c", "Edit", [edit]).change == "KEY=…"
