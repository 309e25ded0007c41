"""SQLite without what the `sqlite3` package imports, which would be a third of a hook's time.

The package adds only date adapters to `_sqlite3`. That in turn imports `functools`, and so
`collections`, for one cache, whose C half is all that it needs.
"""

import sys

if "functools" not in sys.modules:
    from _functools import _lru_cache_wrapper  # type: ignore[import-not-found]

    stand_in = sys.modules["functools"] = type(sys)("functools")
    stand_in.__dict__["lru_cache"] = lambda size: (
        lambda prepare: _lru_cache_wrapper(prepare, size, False, tuple)
    )
    try:
        import _sqlite3  # noqa: F401
    finally:
        del sys.modules["functools"]

from _sqlite3 import Connection, DatabaseError, connect

__all__ = ["Connection", "DatabaseError", "connect"]
