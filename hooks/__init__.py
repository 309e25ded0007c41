"""The host's entry point. Standard library only, and as few imports as possible."""
