"""Builds a source release into a wheel, in a guest that belongs to no session.

The host runs `rounds.main` here. See `src/packages/python/source.rs`.
"""
