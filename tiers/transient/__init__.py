"""Tier 4: records that are pruned."""
