"""Passwords on command lines, where only the program says what a short flag means."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tiers.redaction.labels import places
from tiers.redaction.values import Look, Span, secret_at

_USER = r"""["']?[^\s:%"']{0,80}"""
_WORD = r"[^\s-]\S{0,80} +"
# Programs by the start of their names, and what comes just before the password among their words.
_PROGRAMS = {
    "mysql mariadb": r"-p(?=\S)",
    "7z unrar rar": r"-h?p(?=\S)",
    "redis-cli valkey-cli keydb-cli": r"(?:-a|--pass|(?i:auth)) +",
    "mongo cqlsh rabbitmqadmin sshpass": r"-p *",
    "sqlcmd bcp osql isql mosquitto_ zip unzip ipmitool": r"-P *",
    "ldap": r"-w *",
    "curl http": rf"(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?{_USER}:",
    "smbclient rpcclient": rf"(?:-U|--user)[ =]?{_USER}%",
    "lftp": r"-u \w{1,80},",
    "openssl": r"""(?:["']?pass:|-k +)""",
    "keytool jarsigner": r"-\w{0,9}pass +",
    "ssh-keygen": r"-[NP] +",
    "security": r"(?:add-\w+-password .{0,200}?-w|unlock-keychain -p) +",
    "sqlplus expdp impdp": r"\w{1,40}/(?=[^\s@]{1,80}@)",
    "htpasswd": rf"-\w{{0,4}}(?:(?:nb|bn)\w{{0,3}} +|b\w{{0,3}} +{_WORD}){_WORD}",
    "rabbitmqctl": rf"(?:add_user|change_password) +{_WORD}",
    "vault": r"login +(?=\S{0,40}\d)",
    "gh": r"secret set .{0,100}?(?:-b|--body)[ =]",
    "docker podman buildah skopeo helm oras az oc cf": r"login (?:.{0,200}? )?-p *",
}
_FLAGS = {name: flag for names, flag in _PROGRAMS.items() for name in names.split()}
# These stand for a family, such as mysqldump and ldapsearch.
_FAMILIES = ("mysql", "mariadb", "mongo", "ldap", "mosquitto_", "7z")
_ARGUMENT = re.compile(r"""(?:[ \t]|\\\r?\n){1,40}(?=[^\s|&;])""")
_SKIP = re.compile(r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s|&;`]){1,300}""")
_NAME_END = re.compile(r"[a-z-]{0,12}(?:\.exe)?")
_MOST_ARGUMENTS, _MOST_PLAIN_WORDS = 24, 4
_READERS = ("sudo", "-stdin", "--with-token", "chpasswd", "kinit")
_PIPED = (
    r"""(?:echo(?: -n)?|printf(?: ["']?%s(?:\\n)?["']?)?) +(?=[^|\n]{1,200}\| *(?:sudo(?: -\w+)? """
    r"-\w?S|[^|\n]{0,120}(?:-stdin|--with-token)|kinit))"
    r"""|echo +["']?[\w.-]{1,40}:(?=[^|\n]{1,200}\| *(?:sudo )?chpasswd)"""
    r"|(?:sudo -S|-stdin|--with-token)[^|\n<]{0,120}<<< *"
)


def on_command_lines(text: str, lower: str) -> Iterator[Span]:
    for name in filter(lower.__contains__, _FLAGS):
        for at in places(lower, name):
            if at and (lower[at - 1].isalnum() or lower[at - 1] in "-_."):
                continue
            end = at + len(name)
            if name in _FAMILIES and (ending := _NAME_END.match(lower, end)):
                end = ending.end()
            yield from _after_flag(text, end, name)
    if any(map(lower.__contains__, _READERS)):
        for match in re.finditer(_PIPED, text):
            if span := secret_at(text, match.end(), Look.WORDS):
                yield span


def _after_flag(text: str, at: int, program: str) -> Iterator[Span]:
    plain_words = 0
    for _ in range(_MOST_ARGUMENTS):
        if not (gap := _ARGUMENT.match(text, at)) or not (word := _SKIP.match(text, gap.end())):
            return
        if flag := re.compile(_FLAGS[program]).match(text, gap.end()):
            if span := secret_at(text, flag.end(), Look.WORDS):
                start, end = span
                # Oracle's clients put the database after the password.
                is_oracle = flag[0].endswith("/")
                yield start, max(start, text.rfind("@", start, end)) if is_oracle else end
            # What follows is another command, with flags of its own.
            if program == "sshpass":
                return
        # A run of words with no flag is a sentence that mentions the program.
        plain_words = 0 if word[0].startswith("-") else plain_words + 1
        if plain_words > _MOST_PLAIN_WORDS:
            return
        at = word.end()
