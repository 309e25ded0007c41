"""Tier 1: the host's transcripts."""
