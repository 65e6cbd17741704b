"""Learners of typed targets."""
