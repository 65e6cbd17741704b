"""The sample of a tree with linear leaves. A leaf's value is a piece: a formula, or a constant.

Two pieces can both be right at a point, as they are where two tax bands meet. So a leaf is pure if any one
piece is right at all its points, and an edge is dropped once a piece is right at both its ends.
"""

from collections import defaultdict
from random import Random

from querylearn_schemas.model.concepts import Test
from querylearn_schemas.model.inputs import NULL, Ordered, Point
from querylearn_schemas.model.lattices import Linear, Value
from querylearn_schemas.model.lattices.formulas import worked_out
from querylearn_schemas.model.points import mask_of

from ...oracles.cache import Labelled
from ...oracles.cached_target import CachedTarget
from ..tree.nodes import Node, Part
from ..tree.suspects import latest
from .asking import Asking, moved
from .formulas import Formulas, is_number
from .pieces import piece_at, straight_run
from .roundness import roundest
from .sample import TypedSample

_SUPPORT = 48  # the latest points of a piece, which a piece that replaces it must fit


class LinearSample(TypedSample):
    overlapping = True

    def __init__(self, f: CachedTarget, rng: Random) -> None:
        super().__init__(f, rng)
        self._formulas = Formulas(self.inputs, f.tolerance)
        self._pieces: list[Value] = []
        self._right_at = defaultdict[Point, list[Value]](list)  # the pieces that are

    def update(self) -> int:
        start = len(self.points)
        if super().update() > start:
            for piece in self._pieces:
                self._try(piece, start)
        return len(self.points)

    def _try(self, piece: Value, start: int) -> None:
        is_right, points, values = self._formulas.is_right, self.points, self.values
        right = [k for k in range(start, len(points)) if is_right(piece, points[k], values[k])]
        self.having[piece] |= mask_of(right)
        for k in right:
            self._right_at[points[k]].append(piece)

    def _add_piece(self, piece: Value) -> None:
        if piece not in self._pieces:
            self.update()
            self._pieces.append(piece)
            self._try(piece, 0)
            self.revision += 1
            self.dropped |= mask_of(
                k for k, ends in enumerate(self.ends) if all(piece in self._right_at[end] for end in ends)
            )

    def explain(self, points: int) -> tuple[Value, int]:
        """The piece right at most of them. A tie goes to fewer flags, then to more points."""
        position, having = points.bit_length() - 1, self.having
        pieces = self._right_at[self.points[position]] or [self.values[position]]
        piece = pieces[0]
        if len(pieces) > 1:
            piece = max(
                pieces,
                key=lambda p: ((points & having[p]).bit_count(), -_flags_in(self, p), having[p].bit_count()),
            )
        return piece, points & having[piece]

    def _piece(self, point: Point) -> Asking[Value]:
        """The piece most often right of those that are at a point. If none is, a new one."""
        self.update()
        if not self._right_at[point]:
            value = self.f(point)
            self._add_piece(piece := (yield from piece_at(self._formulas, self.inputs, point, value)))
            for other in [other for other in self._pieces if self._may_be_one(piece, other, point)]:
                self._unite(piece, other, [None, *self._formulas.slopes(piece)])
        return max(self._right_at[point], key=lambda piece: self.having[piece].bit_count())

    def _may_be_one(self, piece: Value, other: Value, point: Point) -> bool:
        """Rounding hides a formula's last digits, so two estimates of it can differ a little."""
        if not (isinstance(piece, Linear) and isinstance(other, Linear)) or piece == other:
            return False
        a, b = (worked_out(formula, self.inputs, point) for formula in (piece, other))
        decimals = [formula.decimals for formula in (piece, other) if formula.decimals is not None]
        return bool(decimals and is_number(a) and is_number(b) and abs(a - b) <= 3 / 10 ** min(decimals))

    def _unite(self, piece: Value, other: Value, free: list[int | None]) -> None:
        """Add a piece that does for both, if one has the slopes of either but for one input in `free`."""
        positions = [k for either in (piece, other) for k in latest(self.having[either], _SUPPORT)]
        support = [(self.points[k], self.values[k]) for k in positions]
        for position in free:
            for either in other, piece:
                united = self._formulas.through(support, self._formulas.slopes(either), position)
                if united is not None:
                    self._add_piece(united)
                    return

    def _search(self, root: Node, leaf: Part, ways: int) -> Asking[None]:
        points, region = leaf[2], self.region(leaf)
        position, piece = self.odd_one_out(points)
        start, wrong = self.points[position], points & ~self.having[piece]
        for point in start, self.points[wrong.bit_length() - 1]:
            if not self._right_at[point]:
                yield from self._piece(point)
                return

        def unchanged(point: Point, value: Value) -> bool:
            return self._formulas.is_right(piece, point, value)

        route = self._route(root, points, region, position, piece)
        last, step = yield from self._bisection.narrow(start, route, unchanged, ways)
        beyond, revision = moved(last, step.input, step.after), self.revision
        other = yield from self._piece(beyond)
        if other in self._right_at[start] and self.revision > revision:
            return
        if other in self._right_at[last] and isinstance(self.inputs[step.input], Ordered):
            last = self._where_they_meet(piece, other, last, step.input, start[step.input], step.after)
            yield [last]
            self.update()
        if last[step.input] == step.before:
            test = yield from self._test_for(last, step, region, unchanged)
        else:
            test = Test.at_least(step.input, last[step.input] + (step.before < step.after))
        self.update()
        self.add_edge(last, beyond, test)
        if self._adds_a_constant(piece, other, step.input):
            self._unite(piece, other, [step.input])

    def _where_they_meet(
        self, piece: Value, other: Value, last: Point, position: int, start: int, beyond: int
    ) -> Point:
        """Both pieces are right at `last`, so the threshold may lie further back: at a known one, or else
        just above the roundest value at which they agree. This is the point on the near side of it."""
        one, rising = self.inputs[position], start < beyond
        assert isinstance(one, Ordered)
        if NULL in (start, beyond):
            return last
        low, high = (start + 1, beyond) if rising else (beyond + 1, start)  # the thresholds on the way
        thresholds = [key for key in self.thresholds[position] if low <= key <= high]
        while low <= high:
            thresholds.append(roundest(one, low - 1, high - 1, beyond - rising) + 1)
            low, high = (thresholds[-1] + 1, high) if rising else (low, thresholds[-1] - 1)
        for threshold in thresholds:
            near, far = (moved(last, position, threshold - (side == rising)) for side in (True, False))
            if far[position] == beyond or self._formulas.is_right(
                other, far, worked_out(piece, self.inputs, far)
            ):
                return near
        return last

    def _adds_a_constant(self, piece: Value, other: Value, position: int) -> bool:
        """Whether an input with two values, such as a flag, just shifts a formula. It can then be a term."""
        one, slopes = self.inputs[position], self._formulas.slopes(piece)
        usable = one.type in ("boolean", "integer", "number") and one.present.count == 2
        return usable and bool(slopes) and slopes == self._formulas.slopes(other)


def _flags_in(sample: TypedSample, piece: Value) -> int:
    names = [name for name, _ in piece.terms] if isinstance(piece, Linear) else []
    return sum(sample.inputs[sample.inputs.positions[name]].present.count == 2 for name in names)


def slope_seen(sample: TypedSample, edge: int) -> bool:
    """Whether the points on an edge's line show that the value slopes there."""
    first, second = sample.ends[edge]
    position = sample.tests[sample.edges[edge].variable].input
    one = sample.inputs[position]
    if one.type not in ("integer", "number") or NULL in (first[position], second[position]):
        return False
    low, high = sorted((first[position], second[position]))
    neighbours = {low: low - 1, high + 1: high + 1}  # across a threshold right beside this one
    sample.f.mq(
        [moved(first, position, key) for at, key in neighbours.items() if at in sample.thresholds[position]]
    )
    sample.update()
    line: list[Labelled] = sorted(
        (point, value)
        for point, value in zip(sample.points[-_RECENT:], sample.values[-_RECENT:], strict=True)
        if moved(point, position, low) == moved(first, position, low) and point[position] != NULL
    )
    line = [labelled for k, labelled in enumerate(line) if not k or labelled[1] != line[k - 1][1]]
    formulas = Formulas(sample.inputs, sample.f.tolerance)
    return any(straight_run(formulas, line, position, k) for k in range(len(line)))


_RECENT = 256
