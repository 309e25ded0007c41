"""Finding secrets in text, and removing them."""
