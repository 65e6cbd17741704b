"""Contests that can be repaired, with rosters and final hypotheses. Stored ones keep their scoring."""

import orjson
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("contests", sa.Column("revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("contests", sa.Column("overtime", sa.Double(), nullable=False, server_default="0"))
    op.alter_column("contests", "solves", new_column_name="results")
    _create_tables()
    # Each solve was one scored attempt's yes.
    op.execute(
        "INSERT INTO results (contest_id, number, attempt_id, kind)"
        " SELECT contest_id, row_number() OVER (PARTITION BY contest_id ORDER BY solved, id), id, 'solved'"
        " FROM attempts WHERE number > 0 AND solved IS NOT NULL"
    )
    op.execute("UPDATE contests SET results = (SELECT count(*) FROM results WHERE contest_id = contests.id)")
    op.drop_table("solves")
    _spell_out_old_defaults()


def _spell_out_old_defaults() -> None:
    db, contests = op.get_bind(), sa.table("contests", sa.column("id"), sa.column("rules", sa.LargeBinary))
    for contest_id in db.scalars(sa.select(contests.c.id)).all():
        this = contests.c.id == contest_id
        rules = orjson.loads(db.execute(sa.select(contests.c.rules).where(this)).scalar_one())
        rules |= {"scoring": "best", "defaults": {"instances": 3} | rules.get("defaults", {})}
        db.execute(sa.update(contests).where(this).values(rules=orjson.dumps(rules)))


def _create_tables() -> None:
    op.create_table(
        "results",
        _reference("results", "contest_id", "contests", primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        _reference("results", "attempt_id", "attempts"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(name="pk_results"),
    )
    op.create_index("ix_results_attempt_id", "results", ["attempt_id"])
    op.create_table(
        "finals",
        _reference("finals", "attempt_id", "attempts", primary_key=True, ondelete="CASCADE"),
        sa.Column("submitted", sa.Double(), nullable=False),
        sa.Column("exact", sa.Boolean()),
        sa.Column("accuracy", sa.Double()),
        sa.Column("chance", sa.Double()),
        sa.Column("size", sa.Integer()),
        sa.Column("target_size", sa.Integer()),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("hypothesis", sa.LargeBinary()),
        sa.PrimaryKeyConstraint(name="pk_finals"),
    )
    op.create_index("ix_finals_exact", "finals", ["exact"])
    op.create_table(
        "entrants",
        _reference("entrants", "contest_id", "contests", primary_key=True),
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        _reference("entrants", "team_id", "accounts"),
        sa.PrimaryKeyConstraint(name="pk_entrants"),
    )
    op.create_table(
        "extensions",
        _reference("extensions", "contest_id", "contests", primary_key=True),
        _reference("extensions", "team_id", "accounts", primary_key=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(name="pk_extensions"),
    )
    op.create_table(
        "changes",
        _reference("changes", "contest_id", "contests", primary_key=True),
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("by", "kind", "text")),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint(name="pk_changes"),
    )


def _reference(
    table: str, column: str, other: str, primary_key: bool = False, ondelete: str | None = None
) -> sa.Column[str]:
    key = sa.ForeignKey(f"{other}.id", name=f"fk_{table}_{column}", ondelete=ondelete)
    return sa.Column(column, sa.Text(), key, primary_key=primary_key, nullable=False)
