"""Indexes and ranking. Everything here can be rebuilt."""
