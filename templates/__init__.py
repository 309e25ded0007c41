"""Skills, model prompts and record layouts."""
