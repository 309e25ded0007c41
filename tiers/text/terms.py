"""Text to search terms. On the hook path, where importing `re` would cost more than the work."""

from __future__ import annotations

from tiers.text.stem import stem

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could did do does doing dont each for from had has have having he her here hers him his
    how i if im in into is it its ive just let lets me more most my no nor not now of off ok on
    once only or other our out over own please same she should so some such than that thats the
    their them then there these they this those through to too under until up us very was we were
    what whats when where which while who whom why will with would yes you your
    de del el en es la las lo los para por que se un una y""".split()
)
_APOSTROPHES = str.maketrans("", "", "'’")
_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()}
_LONGEST = 48


class _Cache(dict[str, str]):
    """The terms of each run of non-space characters. Most runs repeat, and this finds them in C."""

    def __missing__(self, chunk: str) -> str:
        if len(self) > 100_000:
            self.clear()
        # A longer run is data, such as an encoded file.
        if len(chunk) >= 2000:
            return ""
        terms = self[chunk] = " ".join(_chunk_terms(chunk))
        return terms


_CACHE = _Cache()


def joined_terms(text: str) -> str:
    """A text's terms, separated by spaces."""
    return " ".join(map(_CACHE.__getitem__, text.split()))


def terms(text: str) -> list[str]:
    return joined_terms(text).split()


def fold(text: str) -> str:
    """Lower case without diacritics. Hangul and kana stay whole."""
    return _unaccented(text).lower()


def is_cjk(char: str) -> bool:
    return "\u3040" <= char <= "\u9fff" or "\uac00" <= char <= "\ud7af"


def fts_query(found: list[str] | set[str]) -> str:
    """Return an FTS5 query for any of the terms. Letters and digits need no escaping."""
    return " OR ".join(
        f'"{term}"*' if is_cjk(term) and not term[1:] else f'"{term}"' for term in found
    )


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    letters = normalize("NFKD", text.replace("đ", "d").replace("Đ", "D").replace("ß", "ss"))
    return normalize("NFC", "".join(char for char in letters if not "\u0300" <= char <= "\u036f"))


def _chunk_terms(chunk: str) -> list[str]:
    word = chunk.strip(".,;:!?()[]{}\"'`*")
    if word.isascii() and word.isalpha() and (word[1:].islower() or word.isupper()):
        if word.lower() in STOP_WORDS:
            return []
        return [stem(word.lower())]
    word = _unaccented(word).replace("++", "pp").replace("C#", "Csharp").replace("c#", "csharp")
    found: list[str] = []
    parts: list[str] = []
    for run in _runs(word.removesuffix("'s").removesuffix("’s").translate(_APOSTROPHES)):
        if is_cjk(run[0]):
            found += [run[n : n + 2] for n in range(max(1, len(run) - 1))]
        elif len(run) <= _LONGEST:
            parts.append(run)
            found.append(_CACHE[run] if run != chunk else " ".join(_run_terms(run)))
    if len(parts) > 1 and len(whole := "".join(parts).lower()) <= _LONGEST:
        found.append(stem(whole))
    return found


def _run_terms(run: str) -> list[str]:
    pieces = [piece.lower() for piece in _camel_case_words(run)]
    found = [
        stem(piece) if piece.isalpha() else piece for piece in pieces if piece not in STOP_WORDS
    ]
    if len(pieces) > 1:
        found.append(stem(run.lower()))
    return found


def _runs(word: str) -> list[str]:
    """Runs of letters and digits, with CJK apart from the rest."""
    if word.isascii():
        return word.translate(_PUNCTUATION).split()
    spaced, was_cjk = [], False
    for char in word:
        if is_cjk(char) != was_cjk:
            spaced.append(" ")
            was_cjk = not was_cjk
        # Indic and Thai vowel signs are not alphanumeric, yet belong to their word.
        spaced.append(char if char.isalnum() or "\u0900" <= char <= "\u0e7f" else " ")
    return "".join(spaced).split()


def _camel_case_words(run: str) -> list[str]:
    """Split a name such as `HTTPServerError` into its words."""
    if run[1:].islower() or run.rstrip("s").isupper() or run.isdigit():
        return [run]
    starts = [
        n
        for n in range(1, len(run))
        if run[n].isupper() and (run[n - 1].islower() or run[n + 1 : n + 2].islower())
    ]
    return [run[a:b] for a, b in zip([0, *starts], [*starts, len(run)], strict=True)]
