"""The search for an edge."""

from math import ceil, log2
from random import Random

import pytest

from querylearn.learners.edges import Search, find_edge, find_edges
from querylearn.oracles.cached_target import CachedTarget


class Counted(CachedTarget):
    def __init__(self, function):
        self.function, self.batches = function, []

    def mq(self, points):
        self.batches.append(points)
        return list(map(self.function, points))

    def known(self, start=0):
        return [(point, self.function(point)) for batch in self.batches for point in batch][start:]


def test_it_finds_an_edge_between_any_two_points_in_few_queries():
    rng = Random(0)
    table = [rng.randrange(3) for _ in range(1024)]
    for _ in range(1000):
        start, end, relevant = (rng.getrandbits(10) for _ in range(3))
        if table[start] != table[end]:
            f = Counted(table.__getitem__)
            point, variable = find_edge(f, start, end, relevant)
            assert table[start] == table[point] != table[point ^ 1 << variable]
            assert not (point ^ start | 1 << variable) & ~(start ^ end)
            assert len(f.known()) <= 2 + ceil(log2((start ^ end).bit_count()))


def test_relevant_variables_are_tried_first():
    f = Counted(lambda point: point >> 700 & 1)
    assert find_edge(f, 0, 2**1000 - 1, relevant=1 << 700 | 1 << 3).variable == 700
    assert len(f.known()) == 3  # the start, both relevant variables, and one of them


def test_a_heavy_variable_takes_one_query():
    f = Counted(lambda point: point >> 5 & 1)
    [edge] = find_edges(f, [Search(0, 0, {5: 100} | dict.fromkeys(range(6, 64), 1))])
    assert (edge, f.batches) == ((0, 5), [[1 << 5]])


@pytest.mark.parametrize(("parts", "requests"), [(2, 6), (4, 3), (8, 2), (64, 1)])
def test_searches_share_their_round_trips(parts, requests):
    f = Counted(lambda point: (point & 2**64 - 1).bit_length() > point >> 64)
    searches = [Search(k << 64, False, dict.fromkeys(range(64), 1)) for k in range(64)]
    assert [edge.variable for edge in find_edges(f, searches, parts)] == list(range(64))
    assert len(f.batches) == requests
