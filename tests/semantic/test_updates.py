import pytest

from tiers.language.relation import Relation, relate


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Use pathlib instead of os.path", "prefer pathlib over os.path", "SAME"),
        ("never push directly to main", "Don't push straight to main.", "SAME"),
        ("커밋 메시지는 한국어로 작성해줘", "커밋 메시지 한국어로 써", "SAME"),
        ("Use pnpm, not npm", "Use npm, not pnpm", "REPLACES"),
        ("The timeout is 30 seconds", "The timeout is 30 minutes", "REPLACES"),
        ("Squash merge PRs", "Never squash merge PRs", "REPLACES"),
        ("My name is Ab", "My name is Cd", "REPLACES"),
        ("サーバーのポートは3000です", "サーバーのポートは4000です", "REPLACES"),
        ("We use Redis for caching", "We no longer use Redis", "RETRACTS"),
        ("发布前必须更新文档", "发布前不再需要更新文档了", "RETRACTS"),
        ("We use Redis and Kafka", "We no longer use Redis", "UNSURE"),
        ("The gateway calls the ledger", "The ledger calls the gateway", "UNSURE"),
        ("We support Python 3.11", "We support Python 3.12", "UNSURE"),
        ("Always use == in JavaScript", "Always use === in JavaScript", "UNSURE"),
        ("Require node >= 18", "Require node <= 18", "UNSURE"),
        ("Delete with git branch -d", "Delete with git branch -D", "UNSURE"),
        ("Name it userId", "Name it userID", "UNSURE"),
        ("Copy from staging to prod", "Copy to staging from prod", "UNSURE"),
        ("Ask ops or security first", "Ask ops and security first", "UNSURE"),
        ("Tests may use the network", "Tests must use the network", "UNSURE"),
        ("We use Jest for tests", "We don't use Jest anymore, we switched to Vitest", "REPLACES"),
        ("Store uploads on the NAS", "Uploads are encrypted on the NAS", "DISTINCT"),
        ("Staging runs on port 8080", "Production runs on port 9090", "DISTINCT"),
        ("Worker 1 is in Paris", "Worker 2 is in Paris", "DISTINCT"),
        ("Don't log passwords", "Don't log addresses", "DISTINCT"),
        ("Don't force push to main", "Don't push to main", "DISTINCT"),
        ("The API runs on port 8080", "The admin API runs on port 8080", "DISTINCT"),
    ],
)
def test_relations(old, new, relation):
    assert relate(old, new) is Relation[relation]


def test_after_a_then_b_then_c_only_c_is_recalled_and_the_others_are_recoverable(shop):
    results = [
        shop.json("remember", f"The API runs on port {port}.") for port in (1111, 2222, 3333)
    ]
    assert [result["op"] for result in results] == ["ADD", "UPDATE", "UPDATE"]
    assert shop.knowledge() == ["The API runs on port 3333."]
    story = shop.run("why", results[2]["id"]).stdout
    assert "1111" in story
    assert "2222" in story
    assert shop.json("why", results[0]["id"])["fate"] == "superseded"
    shop.run("undo")
    assert shop.knowledge() == ["The API runs on port 2222."]


def test_a_retraction_deletes_and_a_doubt_keeps_both(shop):
    shop.run("remember", "We use Redis for caching.")
    assert shop.json("remember", "We no longer use Redis.")["op"] == "DELETE"
    first = shop.json("remember", "We deploy on Heroku.")
    second = shop.json("remember", "We deploy on Render.")
    assert (second["op"], second["conflicts"]) == ("ADD", [first["id"]])
    assert len(shop.knowledge()) == 2


def test_text_written_by_hand_is_overridden_and_never_rewritten(shop):
    path = shop.note("tools.md", "# Tools\n\n- Use npm, not pnpm.\n- Format with ruff.\n")
    before = path.read_bytes()
    assert shop.json("remember", "Use pnpm, not npm.")["overrides"]
    assert [w in shop.spawn() for w in ("Use pnpm", "Use npm", "ruff")] == [True, False, True]
    assert path.read_bytes() == before
    shop.run("remember", "Use npm, not pnpm.")
    assert [w in shop.spawn() for w in ("Use pnpm", "Use npm")] == [False, True]


def test_a_note_of_ours_counts_as_hand_written_once_edited(shop):
    shop.run("remember", "The API runs on port 8080.")
    (path,) = shop.store.glob("knowledge/local/*.md")
    path.write_text(path.read_text().replace("8080.", "8081."))
    assert shop.json("remember", "The API runs on port 9090.")["overrides"]
    assert path.exists()


def test_why_gives_the_quote_its_place_and_every_change(shop):
    path = shop.say("ok, and never commit generated files")
    (memory,) = shop.memories()
    shop.run("optimize", "--yes")
    story = shop.run("why", memory["id"][:5]).stdout
    for part in (
        "“ok, and never commit generated files”",
        f"{path}, line 1",
        "learned by worker",
        "shared by optimize",
    ):
        assert part in story


def test_rules_for_other_paths_agents_or_people_stand_side_by_side(shop):
    shop.run("remember", "--path", "a", "Indent with 2 spaces.")
    assert shop.json("remember", "--path", "b", "Indent with 4 spaces.")["op"] == "ADD"
    shop.run("remember", "--agent", "reviewer", "Be terse.")
    assert shop.json("remember", "--shared", "Be terse.")["op"] == "ADD"
    assert shop.json("remember", "--user", "Be terse.")["op"] == "ADD"


def test_sharing_one_line_does_not_share_the_private_file_that_has_it(shop):
    private = shop.note("local/mine.md", "- Prices are integer cents.\n- I leave in May.")
    shop.run("remember", "--shared", "Prices are integer cents.")
    shop.commit()
    assert private.exists()
    assert "May" not in shop.git("show")
