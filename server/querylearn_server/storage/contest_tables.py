"""The tables that only contests use."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from .tables import metadata

# What moves the scoreboard, numbered in the order of the commits.
results = Table(
    "results",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("attempt_id", ForeignKey("attempts.id"), nullable=False),
    Column("kind", Text, nullable=False),  # solved, marked or returned
    Index("ix_results_attempt_id", "attempt_id"),
)

# Final hypotheses. One is stored before it is marked, so its marks are null for a while.
finals = Table(
    "finals",
    metadata,
    Column("attempt_id", ForeignKey("attempts.id", ondelete="CASCADE"), primary_key=True),
    Column("submitted", Double, nullable=False),
    Column("exact", Boolean),
    Column("accuracy", Double),
    Column("chance", Double),
    Column("size", Integer),
    Column("target_size", Integer),
    Column("digest", LargeBinary, nullable=False),
    Column("hypothesis", LargeBinary),  # compressed; null for practice, which has no limit
    Index("ix_finals_exact", "exact"),
)

# The people on a contest's roster. Their ids are the organiser's own, and nobody else sees them.
entrants = Table(
    "entrants",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("team_id", ForeignKey("accounts.id"), nullable=False),
)

extensions = Table(
    "extensions",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("team_id", ForeignKey("accounts.id"), primary_key=True),
    Column("seconds", Double, nullable=False),
)

# The log of what organisers did to a contest, announcements included.
changes = Table(
    "changes",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("by", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("details", JSON, nullable=False),
)
