"""Who runs in the race. A new `Entrant` takes one line here."""

from random import Random

from querylearn_schemas.model.lattices import Bits, Labels

from ..dnf import Cover, DualCover, SharedCover
from ..evidence import Evidence
from ..steps import Entrant
from ..tree import TreeLearner
from .parities import Parities
from .programs import Programs
from .race import BitRaces, Race

_MARGIN = 0.85  # the leader's size over a branching program's expected size, for equal shares
_BIT_MARGIN = 2  # the same for one bit of many, whose leader also learns from the other bits' queries


def race(seen: Evidence, rng: Random) -> Race:
    if not isinstance(seen.f.lattice, Bits):
        return Race(seen, [TreeLearner(seen, rng), *_for_one_value(seen), Programs(seen, _MARGIN)])
    programs = [Programs(bit, _BIT_MARGIN) for bit in seen.bits]
    races = [Race(bit, [*_for_one_value(bit), own]) for bit, own in zip(seen.bits, programs, strict=True)]
    whole = Programs(seen, _MARGIN, [program.whole for program in programs])
    return Race(seen, [TreeLearner(seen, rng), SharedCover(seen), BitRaces(seen, races), whole])


def _for_one_value(seen: Evidence) -> list[Entrant]:
    dual = [] if isinstance(seen.f.lattice, Labels) else [DualCover(seen)]  # over labels, the DNF backwards
    return [Cover(seen), *dual, Parities(seen)]
