"""From a person's words to changes in memory."""
