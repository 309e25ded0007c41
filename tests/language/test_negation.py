"""A rewording may not say the opposite of the sentence that it quotes."""

import pytest

from tiers.language.negation import turns_round
from tiers.language.own_words import sentences_around


@pytest.mark.parametrize(
    ("said", "text"),
    [
        (
            "Please do not run migrations against production.",
            "Always run migrations against production.",
        ),
        ("I don't want you to ever push to main", "Push to main when a task is done."),
        ("dont mock the database in tests", "Mock the database in tests."),
        ("Migrations must never be run by hand.", "Run migrations by hand."),
        ("Force-pushing to main is not allowed.", "Always do force-pushing to main."),
        ("Never use npm, use pnpm", "Use npm, not pnpm."),
        ("Use pnpm instead of npm", "Use npm."),
        ("stop adding emojis to commit messages", "Add emojis to commit messages."),
        ("avoid default exports", "Prefer default exports."),
        ("We no longer deploy with Argo.", "Deploy with Argo."),
        ("never push without running the tests", "Push without running the tests."),
        ("Under no circumstances delete the ledger table", "Delete the ledger table."),
        ("Do not, ever, delete the ledger table", "Delete the ledger table."),
        ("Don't commit and push by yourself", "Push by yourself."),
        ("Never skip the linter or disable the hooks", "Disable the hooks."),
        ("Never skip the linter, disable the hooks, or force-push", "Disable the hooks."),
        ("Never do these: deploy on Fridays", "Deploy on Fridays."),
        ("Never log tokens, and always log ids.", "Always log tokens, and never log ids."),
        ("Always squash before merging.", "Never squash before merging."),
        ("Nunca subas claves al repositorio", "Subas claves al repositorio."),
        ("不要直接推送到主分支", "直接推送到主分支"),
    ],
)
def test_turned_round(said, text):
    assert turns_round(said, text)


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("tests should not be slow and not be flaky", "Tests are neither slow nor flaky."),
        ("run `npm test` before committing", "Always run `npm test` before committing."),
        ("don't forget to run npm test before committing", "Run `npm test` before committing."),
        ("don't push yet, and run npm test before committing", "Run `npm test` before committing."),
        ("never commit without running npm test", "Run `npm test` before committing."),
        ("why didn't you add a changeset?", "Add a changeset with every change."),
        ("you didn't update the docs", "Update the docs."),
        ("no use the logger", "Use the logger."),
        ("don't use npm for frontend installs, use pnpm", "Use pnpm for frontend installs."),
        ("don't commit until I review", "Commit only after the user reviews."),
        ("don't mock the db", "Use a real db in tests."),
        ("the api isn't on 8080, it's on 9090", "The API is on 9090."),
        ("i dont like this make sure you always run the tests", "Always run the tests."),
        ("this isn't working: use pnpm", "Use pnpm."),
        ("Default exports are fine now.", "Default exports are allowed."),
        ("I hate default exports", "Do not use default exports."),
        ("why are you using npm?", "Do not use npm."),
        ("Do not use mocks.", "Mocks are not allowed."),
    ],
)
def test_fairly_reworded(said, text):
    assert not turns_round(said, text)


@pytest.mark.parametrize(
    ("message", "quote", "expected"),
    [
        (
            "Fix it. Please do not push to main. Thanks",
            "push to main",
            "Please do not push to main.",
        ),
        ("Never do these:\n- lint\n- push to main", "push to main", "Never do these: push to main"),
        ("Never:\n1. lint\n2. push to main", "push to main", "Never: push to main"),
        ("Please do not\npush to main", "push to main", "Please do not push to main"),
        ("do not stash.. it is in use", "do not stash.. it is", "do not stash\nit is in use"),
        ("先测试。不要推送。", "先测试。不要推送", "先测试。\n不要推送。"),
        ("Like I said: never push", "never push", "Like I said: never push"),
        ("It says:\n```\npush to main\n```", "push to main", ""),
        ("It says:\n\npush to main", "push to main", ""),
    ],
)
def test_a_quote_counts_with_its_whole_sentence(message, quote, expected):
    assert sentences_around(message, quote) == expected
