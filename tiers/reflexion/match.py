"""Finding the lesson for an error, or keeping quiet. On the hook path."""

from __future__ import annotations

from tiers.index.index import Index
from tiers.index.lessons import PreparedLesson, lesson_at, rows_with_terms
from tiers.reflexion import align
from tiers.reflexion.described import refresh_lessons
from tiers.reflexion.error_words import is_absence, message, tokens
from tiers.reflexion.key_lines import content_lines, error_scores, plain
from tiers.text.programs import all_commands, is_complaint, only_looks
from tiers.text.terms import terms

_LINES = 12
_SHORTLIST = 8


class LessonVerdict:
    """Why a lesson does or does not apply. `line` is the line of output that decided.

    A lesson that `matches` also `applies`, unless it is hidden.
    """

    def __init__(self, prepared: PreparedLesson) -> None:
        self.lesson = prepared.id
        self.prepared = prepared
        self.matches = self.applies = False
        self.line = ""
        self.reason = ""
        self.strength = 0.0

    def decide(self, strength: float, line: str, reason: str) -> LessonVerdict:
        self.matches = self.applies = strength > 0
        self.strength, self.line, self.reason = strength, line, reason
        return self


class ErrorOutput:
    """A failed command's output, as lines. `salient` are those most like an error, in order."""

    def __init__(self, command: str, output: str) -> None:
        self.command = command
        lines = content_lines(output)
        self.output = output
        self.scores = dict(zip(lines, error_scores(lines), strict=True))
        # Of equally telling lines the last come first, since logs end with what stopped them.
        ranked = sorted(lines, key=self.scores.__getitem__)[::-1]
        self.salient = _varied(ranked)
        self.lines = lines

    def only_quotes(self, line: str) -> bool:
        """Return whether a line is the content of a file that the command showed."""
        return only_looks(self.command) and not is_complaint(line, all_commands(self.command))


def verdicts(index: Index, failure: ErrorOutput) -> list[LessonVerdict]:
    """A verdict on every lesson that came close: those that apply first, the best of them first."""
    refresh_lessons(index)
    by_pattern = _by_pattern(index, failure)
    found = []
    for row in dict.fromkeys([*by_pattern, *_shortlist(index, failure)]):
        verdict = LessonVerdict(lesson_at(index, row))
        if row in by_pattern:
            verdict.decide(3, by_pattern[row], "its pattern matches")
        else:
            judge(verdict, failure)
        # Asked last, since it may load the shell's parser.
        if verdict.matches and failure.only_quotes(verdict.line):
            verdict.decide(0, verdict.line, "the command only shows that line")
        if verdict.applies and verdict.prepared.is_hidden:
            verdict.applies = False
            verdict.reason = "it matches, but is hidden because retries kept failing"
        if verdict.reason:
            found.append((verdict, row))
    found.sort(key=lambda pair: (_rank(pair[0]), pair[1]), reverse=True)
    return [verdict for verdict, _ in found]


def best_lessons(found: list[LessonVerdict]) -> list[LessonVerdict]:
    """The best lesson, and a second only if it is for a second error in the same output."""
    applying = [verdict for verdict in found if verdict.applies]
    others = (v for v in applying[1:] if v.line != applying[0].line and v.strength >= 2)
    return [*applying[:1], *others][:2]


def judge(verdict: LessonVerdict, failure: ErrorOutput) -> LessonVerdict:
    lesson = verdict.prepared
    if lesson.description:
        return _judge_description(verdict, failure)
    for number, known in enumerate(lesson.lines):
        result, line, why = _best_alignment(known, failure, lesson.advice)
        if number == 0 and result == align.SAME:
            verdict.decide(2, line, "it is the same message, but for what may vary")
        elif result == align.OTHER_SUBJECT and (number == 0 or _is_detail(known, lesson.lines[0])):
            return verdict.decide(0, line, f"it is the same kind of error, but {why}")
        elif number == 0:
            break
    return verdict


def _best_alignment(known: list[str], failure: ErrorOutput, advice: str) -> tuple[str, str, str]:
    words = [word for word in known if word.isalpha()] or known
    close = [line for line in failure.lines if sum(w in line for w in words) * 2 >= len(words)]
    close += [line for line in failure.salient if line not in close]
    best = (align.UNRELATED, "", "")
    for line in close[:20] + close[20:][-20:]:
        result, why = align.compare(known, tokens(line), advice)
        if result == align.SAME:
            return result, line, why
        if result == align.OTHER_SUBJECT and not best[1]:
            best = (result, line, why)
    return best


def _is_detail(known: list[str], first: list[str]) -> bool:
    """Whether a lesser line of a lesson's error can name its subject, and so rule a match out."""
    files = tuple(token for token in first if align.is_path(token))
    if any(token.startswith(files) for token in known):
        # It speaks of the same file as the first line, which has already been judged.
        return False
    return known[0] == "reason" or is_absence(" ".join(known))


def _judge_description(verdict: LessonVerdict, failure: ErrorOutput) -> LessonVerdict:
    from tiers.reflexion.by_description import description_score

    context = " ".join([failure.command, *failure.salient])
    least = max(1, max(failure.scores.values(), default=0) - 3)
    for line in failure.salient[:5]:
        if failure.scores[line] >= least:
            score = description_score(
                verdict.prepared.description, verdict.prepared.advice, line[:220], context
            )
            if score > verdict.strength:
                verdict.decide(score, line, "its description fits")
    return verdict


def _by_pattern(index: Index, failure: ErrorOutput) -> dict[int, str]:
    """Return the line that each lesson's pattern matches. Patterns see only a line's start."""
    if not (patterns := index.get("patterns")):
        return {}
    from tiers.reflexion.patterns import matching_lines

    lines = sorted({line[:400] for line in plain(failure.output).split("\n")})
    return {
        row: "".join(content_lines(line)) or line.strip()
        for row, line in matching_lines(patterns, lines).items()
    }


def _shortlist(index: Index, failure: ErrorOutput) -> list[int]:
    rows: list[int] = []
    for line in failure.salient:
        if wanted := list(dict.fromkeys(terms(message(line))))[:30]:
            rows += rows_with_terms(index, wanted, _SHORTLIST)
    return rows


def _varied(ranked: list[str]) -> list[str]:
    """The first lines, leaving out those that differ from one before only in their numbers."""
    digits = str.maketrans("", "", "0123456789")
    shapes: dict[str, str] = {}
    for line in ranked:
        shapes.setdefault(line.translate(digits), line)
        if len(shapes) == _LINES:
            break
    return list(shapes.values())


def _rank(verdict: LessonVerdict) -> tuple[float, int, bool, str]:
    return (
        verdict.strength * verdict.applies,
        verdict.prepared.helped,
        not verdict.prepared.status,
        verdict.prepared.updated,
    )


def matching_lessons(index: Index, command: str, output: str) -> list[LessonVerdict]:
    """Return the lessons that an agent is given for a failure: one, seldom two, or none."""
    return best_lessons(verdicts(index, ErrorOutput(command, output)))


def lesson_lines(lesson: PreparedLesson, fit: str = "matches this error") -> list[str]:
    """Return a lesson as an agent is given it."""
    marks = [f"[{lesson.id}]"]
    if lesson.status:
        marks.append(f"({lesson.status})")
    if lesson.helped:
        marks.append(f"(helped {lesson.helped}×)")
    heading = f"Lesson {' '.join(marks)} {fit}. It is a quoted record; check that it fits."
    return [heading, *lesson.card]
