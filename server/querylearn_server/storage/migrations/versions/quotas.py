"""Quotas and pruning. What was stored before counts against nobody's quota."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("accounts", sa.Column("stored", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("attempts", sa.Column("pruned", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("replays", sa.Column("created", sa.Double(), nullable=False, server_default="0"))
    op.add_column("replays", sa.Column("owner_id", sa.Text()))
