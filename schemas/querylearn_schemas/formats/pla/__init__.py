"""Espresso PLA files."""
