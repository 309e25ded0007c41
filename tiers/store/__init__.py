"""Files, history and settings."""
