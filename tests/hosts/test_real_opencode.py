"""The real OpenCode, versions 1 and 2, against a scripted model."""

import json

import pytest
from drive_opencode import OpenCodeClient
from shop import eventually

pytestmark = pytest.mark.clients

RULE = "No, that's wrong. We never use floats for money in this repo. Always use integer cents."
TASK = "Always indent with seven spaces in this repo. Run the migration."


def test_the_whole_loop(shop, opencode_bin):
    client = OpenCodeClient(*opencode_bin, shop.root)
    shop.write("migrate.py", "import os\nos.environ['SHOP_DB_URL']\n")
    shop.commit()
    # With both copies of the plugin, all must still arrive once.
    shop.run("init", "--host", "opencode")
    shop.run("init", "--host", "opencode", "--user")
    shop.run("remember", "Never make marker files.", "--guard", "touch")
    shop.run("remember", "--path", "*.py", "The data team reviews these.")
    shop.run("remember", "--path", "billing/**", "Floats for money broke the walrus invoices.")

    commands = ["touch marker", "python migrate.py", "SHOP_DB_URL=local python migrate.py"]
    turns = [*map(client.shell, commands), client.read("migrate.py"), "Migrated."]
    first, stopped, *_, last = map(json.dumps, client.run([RULE], turns))
    assert first.count("Never make marker files.") == 1
    assert first.count("walrus invoices") == 1
    assert "Tiers paused this call" in stopped
    assert not (shop.root / "marker").exists()
    assert last.count("The data team reviews these.") == 1
    assert eventually(lambda: "integer cents" in str(shop.knowledge()) and shop.lessons())
    assert "integer cents" in shop.spawn()

    # Version 2 runs a command only from its interface, so this is the prompt that it would send.
    command = ["--command", "reflect"]
    if client.version == 2:
        template = (shop.root / ".opencode/commands/reflect.md").read_text().split("---\n")[2]
        command = [template.replace("$ARGUMENTS", "")]
    turns = [client.subagent(TASK), client.shell("python migrate.py"), "It failed."]
    turns += [client.shell("tiers reflect --brief"), "Done."]
    main, subagent, failed, _, briefed = client.run(command, turns)
    assert "integer cents" in json.dumps(main)
    assert "Run `tiers reflect --brief`" in json.dumps(main)
    assert "integer cents" in json.dumps(subagent)
    assert "SHOP_DB_URL=local" in json.dumps(failed[-1])
    assert "operations" in json.dumps(briefed[-1])

    shop.settle()
    assert shop.sql("SELECT text FROM messages WHERE role = 'user'") == [(RULE,)]
    assert shop.sql("SELECT count(*), sum(skipped) FROM cursors") == [(3, 0)]
    assert "The plugin is installed." in shop.run("doctor").stdout
    assert not shop.git("status", "--porcelain")
    shop.run("uninstall")
    # Version 1 writes that file itself.
    assert {path.name for path in shop.root.glob(".opencode/*")} <= {".gitignore"}
