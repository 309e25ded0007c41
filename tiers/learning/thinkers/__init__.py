"""Whatever turns a brief into operations."""
