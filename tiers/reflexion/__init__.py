"""Tier 3: lessons, recalled when their error happens."""
