import itertools
import os
import signal
import sys

import pytest

from querylearn_schemas.protocol.errors import Undecided
from querylearn_server import Teacher
from querylearn_server.teacher import pool


def pigeons(holes):
    """Unsatisfiable, and hopeless for a SAT solver."""
    birds = range(holes + 1)
    clauses = [{"ones": [bird * holes + hole for hole in range(holes)]} for bird in birds]
    for (a, b), hole in itertools.product(itertools.combinations(birds, 2), range(holes)):
        clauses.append({"zeros": [a * holes + hole, b * holes + hole]})
    concept = {"type": "cnf", "clauses": clauses}
    return {"variables": holes * (holes + 1), "outputs": {"type": "boolean"}, "concept": concept}


def test_a_hard_question_is_undecided_and_the_next_is_answered():
    with pytest.raises(Undecided, match=r"within its 0\.3 s"):
        Teacher(pigeons(14), solver_seconds=0.3).eq("0")
    assert Teacher(pigeons(5)).eq("0") is None


def test_a_process_that_dies_is_replaced():
    with pytest.raises(Undecided, match="ended without an answer"):
        pool.run(os._exit, (1,), 10)
    idle = pool.run(os.getpid, (), 10)
    os.kill(idle, signal.SIGKILL)
    os.waitid(os.P_PID, idle, os.WEXITED | os.WNOWAIT)
    assert pool.run(os.getpid, (), 10) != idle


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits address space")
def test_memory_is_bounded():
    with pytest.raises(Undecided, match="memory"):
        pool.run(bytearray, (5 * 2**30,), 10)
