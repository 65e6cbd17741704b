"""What teams sent in time and the server has yet to judge. Results are final once there is none of it."""

from sqlalchemy import Connection

from querylearn_schemas.protocol.error_types import ErrorType

from ..backend import Backend
from ..errors import Refusal
from ..storage import results
from ..storage.database import Record
from . import finals, organising, schedule


def pending(backend: Backend, contest: Record) -> int:
    """How many EQs and final hypotheses of an ended contest await a verdict. It sets the marking going.

    Before the end it is 0, since how long a verdict takes tells something of it.
    """
    ended = schedule.phase(contest) == "ended"
    with backend.database.read() as db:
        # Until then, the request that brought a hypothesis is likely to be marking it.
        before = contest.now if ended else contest.now - 2 * backend.settings.solver_seconds
        unmarked = results.unmarked(db, contest.id, before)
        asking = being_answered(backend, db, contest) if ended else 0
    finals.mark_later(backend, unmarked)
    return len(unmarked) + asking if ended else 0


def being_answered(backend: Backend, db: Connection, contest: Record, attempt_id: str = "") -> int:
    """How many EQs are under way. One that has had no answer for long was lost in a crash."""
    since = contest.now - 2 * (backend.oracles.data_seconds + backend.oracles.solver_seconds)
    return results.unanswered_eqs(db, contest.id, since, attempt_id) if since < contest.closes else 0


def require_settled(backend: Backend, contest_name: str, mark_now: bool) -> None:
    """Before results are taken away. With `mark_now`, the request waits for the marking."""
    contest, _ = organising.load(backend, contest_name)
    if mark_now:
        with backend.database.read() as db:
            unmarked = results.unmarked(db, contest.id, contest.now)
        for attempt_id in unmarked:
            finals.mark_stored(backend, attempt_id)
    if count := pending(backend, contest):
        raise Refusal(ErrorType.UNAVAILABLE, f"{still_judging(count)}; ask again in a moment", 1)


def still_judging(count: int) -> str:
    return f"the server is still judging hypotheses that came in time ({count:,})"
