- id: tiers-lint
  name: tiers lint
  description: Find damaged notes, secrets, contradictions and stale references in the memory.
  entry: tiers lint
  language: python
  # Deleting a source file can make a note stale, so this runs on every commit.
  always_run: true
  pass_filenames: false
