"""The project's own code: where a name is defined, and what git knows of its past."""
