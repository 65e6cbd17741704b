"""Finding the linear formula that a target follows around a point."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from querylearn_schemas.model.inputs import NULL, Double, Numeric, Point, TypedInputs
from querylearn_schemas.model.lattices import Linear, Value

from ...oracles.cache import Labelled
from .asking import Asking, moved, side_by_side
from .formulas import Formulas, is_number
from .roundness import between, roundest

_CLOSER = 0.3  # each probe's distance, relative to the last on that side
_PROBES = 24  # on each side
_REACH = 1000  # of the first probe along an input with no bound, unless the point itself is further from 0


def piece_at(formulas: Formulas, inputs: TypedInputs, point: Point, value: Value) -> Asking[Value]:
    """A formula or a constant that is right at the point, with the slope found along each numeric input."""
    numeric = [(i, one) for i, one in enumerate(inputs) if isinstance(one, Numeric) and point[i] != NULL]
    if not is_number(value):
        return value
    lines = yield from side_by_side(_along(formulas, one, i, (point, value)) for i, one in numeric)
    slopes = {i: slope for formula, _ in lines for i, slope in formulas.slopes(formula).items()}
    support = [(point, value), *(labelled for _, run in lines for labelled in run)]
    for points, free in [(support, None), *((support, i) for i in slopes), (support[:1], None)]:
        if (formula := formulas.through(points, slopes, free)) is not None:
            return formula
    return value


def _along(
    formulas: Formulas, one: Numeric, position: int, at: Labelled
) -> Asking[tuple[Value, list[Labelled]]]:
    """Probe ever closer, until the point lies in a straight run. A long run pins the slope down."""
    line = [at]
    for key in _probes(one, at[0][position]):
        [value] = yield [probe := moved(at[0], position, key)]
        if value == at[1]:
            return value, [(probe, value)]
        line = sorted([*line, (probe, value)], key=lambda labelled: labelled[0][position])
        if found := straight_run(formulas, line, position, line.index(at)):
            return found
    return None, []


def _probes(one: Numeric, key: int) -> Iterator[int]:
    """Two on the side with more room, then two on the other, and so on inwards. None is round, since a
    round input can give a value that hides how it is rounded."""
    number = one.dump(key)
    reach = min(max(_REACH, abs(number)), 1e300)
    low = one.low if one.min is not None else one.threshold(max(number - reach, -1e308), strict=False)
    high = one.high if one.max is not None else one.threshold(min(number + reach, 1e308), strict=False)
    ends, asked = sorted((low, min(high, one.high)), key=lambda end: -abs(one.dump(end) - number)), {key}
    for first in range(0, _PROBES, 2):
        for end in ends:
            for share in 0.97 * _CLOSER**first, _CLOSER ** (first + 1):
                probe = between(one, key, end, share)
                if isinstance(one, Double):
                    probe = roundest(one, *sorted((probe, between(one, key, end, share * 1.0001))))
                probe = probe if probe != key else key + (end > key) - (end < key)
                if probe not in asked:
                    asked.add(probe)
                    yield probe
    yield from (k for k in (key + 2, key - 2) if one.low <= k <= one.high and k not in asked)


def straight_run(
    formulas: Formulas, line: Sequence[Labelled], position: int, including: int
) -> tuple[Linear, list[Labelled]] | None:
    """A sloping formula through neighbours on a line: three if it is exact, and four if it is rounded."""
    for count in 4, 3:
        for first in range(max(0, including - count + 1), min(including, len(line) - count) + 1):
            run = list(line[first : first + count])
            if len({value for _, value in run}) == count:
                formula = formulas.through(run, dict[int, Fraction](), position)
                if isinstance(formula, Linear) and (count == 4 or formula.decimals is None):
                    return formula, run
    return None
