"""How people write the common commands. No other file has such knowledge for guards."""

from __future__ import annotations

from itertools import islice, product

_PACKAGES = "add ci create dlx exec info init install link list publish remove run test uninstall"
_SUBCOMMANDS = {
    "git": "add am apply bisect blame branch checkout cherry-pick clean clone commit config diff "
    "fetch grep help init log merge mv notes pull push rebase reflog remote reset restore revert "
    "rm show stash status submodule switch tag worktree",
    "gh": "api auth issue pr release repo run workflow checkout checks close comment create delete "
    "diff edit list merge review view",
    "npm": f"{_PACKAGES} i un rm t view why",
    "pnpm": f"{_PACKAGES} i un rm t why",
    "yarn": f"{_PACKAGES} why",
    "bun": f"{_PACKAGES} i a rm build x",
    "pip": "download freeze help install list show uninstall",
    "cargo": "add build check clippy doc fmt help install publish remove run test",
    "go": "build doc generate get help install list mod run test vet",
    "docker": "build exec inspect logs ps pull push rm rmi run stop",
    "kubectl": "apply auth create delete describe exec explain get logs",
    "terraform": "apply destroy init plan state",
}
SUBCOMMANDS = {program: frozenset(words.split()) for program, words in _SUBCOMMANDS.items()}

# Under the words that a command starts with: its words that mean the same, with `|` between.
_SAME = {
    "git push": "--force|-f|+* --delete|-d|:* --set-upstream|-u --dry-run|-n",
    "git commit": "--no-verify|-n --all|-a",
    "git add": "--all|-A --force|-f --update|-u",
    "git clean": "--force|-f --dry-run|-n",
    "git checkout": "--force|-f",
    "git branch": "--delete|-d --force|-f",
    "git rebase": "--interactive|-i",
    "git stash": "--include-untracked|-u",
    "rm": "--recursive|-r|-R --force|-f",
    "chmod": "--recursive|-R",
    "npm": "install|i|add uninstall|un|remove|rm test|t --global|-g --save-dev|-D --force|-f",
    "pnpm": "install|i remove|rm|un|uninstall test|t --global|-g --save-dev|-D",
    "bun": "install|i add|a remove|rm --global|-g --dev|-d",
    "pip": "pip|pip3 --upgrade|-U --editable|-e",
    "pip3": "pip|pip3 --upgrade|-U --editable|-e",
    "docker": "--volumes|-v --force|-f --all|-a",
    "docker-compose": "--volumes|-v",
    "kubectl": "--namespace|-n --all-namespaces|-A",
    "terraform": "-auto-approve|--auto-approve",
}
# Beginnings of commands that mean the same.
_OPENINGS = (
    ("docker compose", "docker-compose"),
    ("npm test", "npm run test"),
    ("pnpm run", "pnpm"),
    ("yarn run", "yarn"),
    ("bun run", "bun"),
)
# Programs that start another, which is named after one of these words. After "", it is any word
# that is not the program's own subcommand. Plain wrappers are in `text/shell_wrappers.py`.
RUNNERS = {
    **dict.fromkeys(("python", "py"), ("-m",)),
    **dict.fromkeys(("pnpm", "yarn", "bun"), ("", "run")),
    **dict.fromkeys(("doppler", "op", "infisical", "dotenv", "dotenvx", "mise", "asdf"), ("--",)),
    **dict.fromkeys(("hatch", "rye", "pixi", "devbox"), ("run",)),
}
_MOST_SPELLINGS = 48


def spellings(words: list[str]) -> list[list[str]]:
    """Return a pattern's words, and the other ways to write them."""
    found: list[tuple[str, ...]] = []
    for opened in _with_other_openings(words):
        same = _same_words(opened)
        # `-rf` is `-r -f`, each of which has its own spellings.
        is_bundle = [
            w[0] == "-" and all(f"-{c}" in same for c in w[1:]) and len(w) > 2 for w in opened
        ]
        split = [
            part
            for word, bundled in zip(opened, is_bundle, strict=True)
            for part in ([f"-{letter}" for letter in word[1:]] if bundled else [word])
        ]
        found += islice(product(*(same.get(word, [word]) for word in split)), _MOST_SPELLINGS)
    return [list(spelled) for spelled in dict.fromkeys([tuple(words), *found])]


def same_as(words: list[str], word: str) -> list[str]:
    """Return the ways to write one word in a command that starts with some others."""
    return _same_words(words).get(word, [word])


def _same_words(words: list[str]) -> dict[str, list[str]]:
    groups = " ".join(_SAME.get(" ".join(words[:length]), "") for length in (1, 2)).split()
    return {
        word: group.split("|") for group in groups for word in group.split("|") if "*" not in word
    }


def _with_other_openings(words: list[str]) -> list[list[str]]:
    found = [words]
    for pair in _OPENINGS:
        for old, new in (map(str.split, pair), map(str.split, pair[::-1])):
            rest = words[len(old) :]
            # Without its `run`, a script called `add` or `test` would be the program's own command.
            is_script = not rest[:1] or rest[0] not in SUBCOMMANDS.get(words[0], ())
            is_bare = not rest and len(old) + len(new) == 3 and old[0] == new[0]
            if words[: len(old)] == old and not is_bare and (is_script or old[0] != new[0]):
                found.append(new + rest)
                break
    return found
