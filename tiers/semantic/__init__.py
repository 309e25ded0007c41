"""Tier 2: knowledge, loaded at every spawn."""
