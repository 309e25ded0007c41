"""A four-tier memory for coding agents. The public interface is `tiers.api`."""

__version__ = "1.2.0"
