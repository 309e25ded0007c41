"""What programs such as `sudo`, `find` and `bash` run, given their arguments."""

from __future__ import annotations

import re

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\[[^\]]*\])?\+?=")

_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_UV = (
    "-p -w --python --with --with-editable --with-requirements --project --directory --package "
    "--extra --group --only-group --no-group --env-file --from --index --index-url --cache-dir"
)
_NPX = "-p -w --package --workspace --prefix --registry --cache"
_PNPM = "-C -F --dir --filter --package"

# Each wrapper, with those of its options that take a value.
_WRAPPERS = {
    "builtin": "",
    "bundle exec": "",
    "bun x": "-p --package",
    "bunx": "-p --package",
    "caffeinate": "-t -w",
    "command": "",
    "conda run": "-n -p --name --prefix --cwd",
    "coproc": "",
    "cross-env": "",
    "doas": "-u -C",
    "env": "-u -C -a -P --unset --chdir --argv0",
    "exec": "-a",
    "flock": "-w -E --timeout --conflict-exit-code",
    "gtimeout": "-k -s --kill-after --signal",
    "ionice": "-c -n --class --classdata",
    "nice": "-n --adjustment",
    "nohup": "",
    "npm exec": _NPX,
    "npx": _NPX,
    "pdm run": "-p --project",
    "pipenv run": "",
    "pipx run": "--spec --python",
    "pnpm dlx": _PNPM,
    "pnpm exec": _PNPM,
    "poetry run": "-C -P --directory --project",
    "rtk proxy": "",
    "rtk": "",
    "setsid": "",
    "stdbuf": "-i -o -e --input --output --error",
    "sudo": "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir --role --type",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "uv run": _UV,
    "uvx": _UV,
    "watch": "-n -q --interval --equexit",
    "xargs": "-a -d -n -s -E -I -J -L -P --arg-file --delimiter --max-args --max-chars --max-procs",
    "yarn dlx": "-p --package --cwd",
    "yarn exec": "--cwd",
}
_TAKES_AN_OPERAND = ("timeout", "gtimeout", "flock")
_ONLY_DESCRIBES = {"command": ("-v", "-V"), "sudo": ("-l", "-e", "-v", "-V", "--list", "--edit")}
_SCRIPT_OPTIONS = {
    "env": ("-S", "--split-string"),
    "flock": ("-c", "--command"),
    "npm exec": ("-c", "--call"),
    "npx": ("-c", "--call"),
}


class Inner:
    """The words of a command, or a script, that a program runs after its `own` arguments."""

    def __init__(self, own: list[str], *, words: list[str] | None = None, script: str = "") -> None:
        self.own = own
        self.words = words or []
        self.script = script


def run_by(program: str, arguments: list[str], stdin: str) -> list[Inner]:
    """Return what a program would run in its turn."""
    if program in _SHELLS:
        return _run_by_shell(arguments, stdin)
    if program == "eval":
        return [Inner([], script=" ".join(arguments).removeprefix("-- "))]
    if program == "trap" and len(arguments) > 1 and not arguments[0].startswith("-"):
        return [Inner([], script=arguments[0])]
    if program == "find":
        return _run_by_find(arguments)
    for name, valued in _WRAPPERS.items():
        first, _, subcommand = name.partition(" ")
        if first != program:
            continue
        if not subcommand:
            return _run_by_wrapper(name, arguments, 0)
        _, at = _options(arguments, 0, valued.split())
        if arguments[at : at + 1] == [subcommand]:
            return _run_by_wrapper(name, arguments, at + 1)
    return []


def _options(arguments: list[str], at: int, valued: list[str]) -> tuple[dict[str, str], int]:
    """Return the options from an index on, with their values, and the index that follows them."""
    options = {}
    while at < len(arguments) and arguments[at].startswith("-"):
        word = arguments[at]
        at += 1
        if word == "--":
            break
        name, _, value = word.partition("=")
        if not word.startswith("--"):
            for index, letter in enumerate(word[1:], start=2):
                name, value = f"-{letter}", word[index:]
                options[name] = ""
                if name in valued:
                    break
        if name in valued and not value and at < len(arguments):
            value = arguments[at]
            at += 1
        options[name] = value
    return options, at


def _run_by_wrapper(name: str, arguments: list[str], start: int) -> list[Inner]:
    script_options = _SCRIPT_OPTIONS.get(name, ())
    valued = [*_WRAPPERS[name].split(), *script_options]
    options, at = _options(arguments, start, valued)
    if name in _TAKES_AN_OPERAND:
        more, at = _options(arguments, at + 1, valued)
        options.update(more)
    if options.keys() & {"--help", "--version", *_ONLY_DESCRIBES.get(name, ())}:
        return []
    own, words = arguments[:at], arguments[at:]
    for option in script_options:
        if option in options:
            return [Inner(own, script=" ".join([options[option], *words]))]
    if name == "watch" and not options.keys() & {"-x", "--exec"}:
        return [Inner(own, script=" ".join(words))]
    return [Inner(own, words=words)]


def _run_by_shell(arguments: list[str], stdin: str) -> list[Inner]:
    letters = ""
    at = 0
    while at < len(arguments) and arguments[at].startswith(("-", "+")):
        word = arguments[at]
        at += 1
        if word in ("--help", "--version"):
            return []
        if word in ("--rcfile", "--init-file") or re.fullmatch(r"[-+]\w*[oO]", word):
            at += 1
        if re.fullmatch(r"-\w+", word):
            letters += word
    if "n" in letters:
        return []
    if "c" in letters:
        return [Inner(arguments[:at], script=script) for script in arguments[at : at + 1]]
    if "s" in letters or at >= len(arguments):
        return [Inner(arguments, script=stdin)]
    return []


def _run_by_find(arguments: list[str]) -> list[Inner]:
    found = []
    words: list[str] | None = None
    for word in arguments:
        if words is None:
            if word in _FIND_ACTIONS:
                words = []
        elif word == ";" or (word == "+" and words[-1:] == ["{}"]):
            found.append(Inner([], words=words))
            words = None
        else:
            words.append(word)
    return found
