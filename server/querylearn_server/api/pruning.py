"""/v1/prune: making room."""

from collections import Counter
from typing import Any

from querylearn_schemas.protocol.bodies import PrunedSchema, PruneSchema
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.fields import Json

from ..contests import organising, schedule
from ..errors import Refusal
from ..storage import accounts, pruning
from ..storage.database import now
from ..teacher import pool
from .base import Blueprint, backend
from .callers import needs_organiser

_DAY = 86_400

blp = Blueprint("pruning", __name__, description="Making room in the database.")


@blp.post("/v1/prune")
@needs_organiser
@blp.arguments(PruneSchema)
@blp.response(200, PrunedSchema)
def prune(asked: dict[str, Any]) -> Json:
    """Delete old attempts and their logs. A scored attempt loses only its log"""
    database, owner_id, total = backend().database, asked.get("owner"), Counter[str]()
    with database.read() as db:
        if owner_id and accounts.by_id(db, owner_id) is None:
            raise Refusal(ErrorType.NOT_FOUND, "no token or team has this id")
        contest = organising.find(db, asked["contest"]) if "contest" in asked else None
        if contest and schedule.phase(contest) != "ended":
            raise Refusal(ErrorType.CONFLICT, "a contest's logs can be pruned once it has ended")
        before = now(db) - asked["days"] * _DAY
        stale = pruning.stale(db, before, owner_id, contest.id if contest else None)
    with pool.client.get().waiting():
        for attempt in stale:
            with database.read() as db:
                total.update(pruning.measure(db, attempt))
            if not asked["dry_run"]:
                pruning.remove(database, attempt)
        if not asked["dry_run"]:
            pruning.remove_unused_targets(database)
            if contest is None:
                pruning.remove_replies(database, before, owner_id)
    return {field: total[field] for field in ("attempts", "entries", "bytes")}
