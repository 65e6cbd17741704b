"""Who runs in the race. A new `Entrant` takes one line here."""

from random import Random

from querylearn_schemas.model.lattices import Labels

from ..dnf import Cover, DualCover, SharedCover
from ..evidence import Evidence
from ..steps import Entrant
from ..tree import TreeLearner
from .parities import Parities
from .programs import Programs
from .race import BitRaces, Race
from .wirings import Wirings


def race(seen: Evidence, rng: Random) -> Race:
    entrants = _for_bits(seen, rng) if seen.bits else _for_one_value(seen, rng)
    return Race(seen, [TreeLearner(seen, rng), *entrants, Programs(seen, rng)])


def _for_bits(seen: Evidence, rng: Random) -> list[Entrant]:
    races = [Race(bit, _for_one_value(bit, rng)) for bit in seen.bits]
    return [
        SharedCover(seen, rng),
        BitRaces(seen, races),
        Wirings(seen, rng),
        Programs(seen, rng, by_bit=True),
    ]


def _for_one_value(seen: Evidence, rng: Random) -> list[Entrant]:
    dual = (
        [] if isinstance(seen.f.lattice, Labels) else [DualCover(seen, rng)]
    )  # over labels, the DNF backwards
    return [Cover(seen, rng), *dual, Parities(seen)]
