"""The work around the tiers: installing, the worker and health."""
