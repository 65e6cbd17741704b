"""Replies are sealed with AES-GCM, so those sealed in the first way are dropped."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("DELETE FROM replays")
