"""Times, in the one form that is stored."""

from __future__ import annotations

from datetime import UTC, datetime


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def time_at(seconds: float) -> str:
    """A file's time in the stored form, or the present if it is past belief."""
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError, OSError):
        return now()


def local_minute(seconds: float) -> str:
    """A file's time as the user's own clock showed it."""
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M")


def days_ago(days: float) -> str:
    return time_at(max(0, datetime.now(UTC).timestamp() - days * 86400))


def minutes_since(at: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds() / 60


def is_later(at: str, other: str) -> bool:
    """Whether one time is after another. One still to come is from a wrong clock, and is not."""
    return other < at <= now()


def timestamp(text: str) -> str:
    """A host's time in the one form that history uses, so that times compare as text."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC).isoformat()[:19] + "Z"
    except (ValueError, OverflowError):
        return now()
