"""The sentences that a person wrote, without what they pasted around them."""

from __future__ import annotations

import re

from tiers.store.note import CODE_BLOCK

_QUOTED_BLOCK = re.compile(
    r'""".*?(?:"""|\Z)|<([a-z][\w-]*)\b[^>\n]*>.*?</\1>|["“][^"“”]{80,}["”]', re.S
)
_INTRODUCES_PASTE = re.compile(
    r"(?i)\b(?:feedback|review(?:er)?|comments?|errors?|output|logs?|says?|said|wrote|reads|got"
    r"|getting|this|following|message|warning|trace(?:back)?|response|issue|readme|docs?|from \w+)"
    r"(?: (?:is|was|below))?:(?:\s|$)"
)
# What follows "Translate to French:" is the task's material.
_INTRODUCES_MATERIAL = re.compile(
    r"(?i)\W*(?:please )?(?:translate|add|write|put|rewrite|reword|change|summari[sz]e|replace"
    r"|print|insert|proofread|make it say)\b[^:.]{0,60}:(?:\s|$)"
)
_LISTED_RULE = re.compile(
    r"(?im)^([^\n:]{0,40}\b(?:always|never|rules?|conventions?|from now on)\b[^\n:]{0,60}:) *\n+"
    r"((?: *(?:[-*•]|\d+[.)]) [^\n]{1,100}(?:\n|$)){1,10})"
)
_OWN_LEAD = re.compile(r"(?i)\b(?:remember|note|keep|follow|know|do|use) (?:this|the following):")
_MACHINE_LINE = re.compile(
    r"""\s*(?:[>$❯⏺⎿│┃|#@{}<]|\+\+|--|\[[\w+ :./-]+\]|\d+\s*[|+│→]|[+-]\s{2,}|\*\*|at\ \S+\ \(
    |File\ "|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d|[✅❌⚠✓✔✗×🐳]|Traceback
    |npm\ (?:ERR|WARN|warn|error)
    |(?i:error|warning|fatal|hint|remote|info|debug|warn|help)(?:\[\w+\])?:
    |[A-Z]{4,}\s+\S+[:/.]\w|[\w./-]+:\d+[:\s]
    |\w+(?:Error|Exception|Warning)\b:)|.*[{};]\s*$|\s{4,}[^\s*-]""",
    re.X,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|#?\d{1,2}[.)]|#\d+)\s+")
_BREAK = re.compile(
    r"(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!etc\.)(?<=[\w)`'\"’”%/][.!?])\s+|(?<=[!?]{2})\s+"
    r"|(?<=\w)\.{2,}\s+|(?<=[。！？])"
)
_LONGEST_LINE = 1500
_MOST_SENTENCES = 40


def own_lines(text: str) -> list[str]:
    """Pasted text is rarely marked, so from where it starts only a closing remark is kept."""
    if "```" in text or "~~~" in text:
        text = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", CODE_BLOCK.sub("\n", text))
    if len(text) > 8000:
        text = f"{text[:6000]}\n> \n{text[-2000:]}"
    lines = _QUOTED_BLOCK.sub("…", text).split("\n")
    kept: list[str] = []
    for number, line in enumerate(lines):
        if len(line) > _LONGEST_LINE or _MACHINE_LINE.match(line):
            return kept + _closing_remark(lines[number + 1 :])
        lead = ":" in line and (_INTRODUCES_MATERIAL.match(line) or _INTRODUCES_PASTE.search(line))
        if lead and not _OWN_LEAD.search(line):
            return [
                *kept,
                line[: lead.end()],
                *_closing_remark(lines[number + 1 :], lead.end() == len(line)),
            ]
        kept.append(line)
    return kept


def own_sentences(text: str) -> list[str]:
    own = "\n".join(own_lines(text))
    lines = (_LISTED_RULE.sub(_on_one_line, own) if ":\n" in own else own).split("\n")
    found = (part.strip() for line in lines for part in _BREAK.split(_BULLET.sub("", line)))
    return [sentence for sentence in found if len(sentence) > 1][:_MOST_SENTENCES]


def _on_one_line(listed: re.Match[str]) -> str:
    items = (_BULLET.sub("", item).strip(" .") for item in listed[2].strip().split("\n"))
    return f"{listed[1]} {'; '.join(items)}.\n"


def _closing_remark(lines: list[str], paste_follows: bool = False) -> list[str]:
    """A short last paragraph in the first person, or one that speaks to the agent."""
    text = "\n".join(lines)
    _, gap, last = (text.strip() if paste_follows else text.rstrip()).rpartition("\n\n")
    last = last if gap or (text.startswith("\n") and not paste_follows) else ""
    is_own = re.search(r"(?i)\b(?:i|we|our|my|btw|also|pls|can you|from now on)\b", last)
    machine = any(_MACHINE_LINE.match(line) for line in last.split("\n"))
    return last.strip().split("\n") if is_own and not machine and len(last) < 300 else []
