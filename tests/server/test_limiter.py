from contextlib import ExitStack, closing

import pytest

from querylearn_server.errors import Refusal
from querylearn_server.limiter import Allowance, Limiter
from querylearn_server.storage.database import Database
from querylearn_server.storage.rates import LocalRates, SharedRates
from tests.calls import fresh


@pytest.fixture
def limiter(api):
    with closing(Database(api.database)) as database:
        yield Limiter(LocalRates() if database.is_sqlite else SharedRates(database), solver_seconds=25)


def test_heavy_work_uses_up_the_request_rate(limiter):
    team = Allowance(fresh(), 1000, 60)
    limiter.admit(team)
    limiter.worked(team, 100)
    with pytest.raises(Refusal) as refusal:
        limiter.admit(team)
    assert 60 < refusal.value.wait < 91
    limiter.admit(team._replace(key=fresh()))


def test_solver_time_is_reserved_and_what_is_not_used_comes_back(limiter):
    team = Allowance(fresh(), 1000, 60)
    for _ in range(3):
        with ExitStack() as running:
            for _ in range(3):
                running.enter_context(limiter.solving(team))
            with pytest.raises(Refusal, match="solver time"):
                running.enter_context(limiter.solving(team))


def test_solvers_never_hold_every_thread(limiter):
    with ExitStack() as running:
        for _ in range(16):
            running.enter_context(limiter.solving(None))
        with pytest.raises(Refusal, match="busy"):
            running.enter_context(limiter.solving(None))
    with limiter.solving(None):
        limiter.admit(None)
