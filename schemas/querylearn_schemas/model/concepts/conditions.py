"""Sets of values and regions in words, in the syntax that `expr` reads back."""

import orjson

from ..inputs import NULL, Category, Flag, Input, KeySet, Ordered, Point, Region, Time, TypedInputs
from .expressions import quote_name

# What an expression or a rules file would not take for a category.
_RESERVED = {"null", "in", "if", "elif", "then", "else", "otherwise", "variables", "outputs", "input"}


def spell_value(one: Input, key: int) -> str:
    value = one.dump(key)
    if type(value) is not str:
        return orjson.dumps(value).decode()
    if isinstance(one, Category) and (quote_name(value) != value or value.lower() in _RESERVED):
        return orjson.dumps(value).decode()
    return value.removesuffix(":00") if isinstance(one, Time) else value


def spell_point(inputs: TypedInputs, point: Point) -> str:
    """`age = 30, region = eu`"""
    pairs = zip(inputs, point, strict=True)
    return ", ".join(f"{quote_name(one.name)} = {spell_value(one, key)}" for one, key in pairs)


def spell_region(inputs: TypedInputs, region: Region, within: Region | None = None) -> str:
    """A condition that holds in the region and nowhere else in `within`."""
    contexts = within or inputs.everything
    sets = zip(inputs, region, contexts, strict=True)
    parts = [alternatives(one, keys, context) for one, keys, context in sets if not context <= keys]
    if len(parts) == 1:
        return " | ".join(parts[0]) or "false"
    return " & ".join(p[0] if len(p) == 1 else f"({' | '.join(p) or 'false'})" for p in parts) or "true"


def alternatives(
    one: Input, keys: KeySet, within: KeySet | None = None, name: str | None = None
) -> list[str]:
    """Comparisons of which one holds just where the input is in `keys`, given that it is in `within`."""
    within = one.keys if within is None else within
    keys, rest, name = keys & within, within - keys, name or quote_name(one.name)
    if not keys or not rest:
        return ["true"] * bool(keys)
    if isinstance(one, Flag) and (true := KeySet.of([1])) in (keys, rest):
        return [name if keys == true else f"!{name}"]
    if not isinstance(one, Ordered):
        listed = keys.count <= max(rest.count, 1) or (keys.count <= rest.count + 1 and rest.count > 1)
        return [_listed(one, name, keys) if listed else _excluded(one, name, rest, NULL in keys)]
    runs = _runs(keys & one.present, rest)
    if rest.count <= len(rest.spans()) and (len(runs) + (NULL in keys) > 1 or rest == KeySet.of([NULL])):
        return [_excluded(one, name, rest, NULL in keys)]
    present = within & one.present
    single = [a for a, b in runs if a == b]
    ranges = [_range(one, name, a, b, present) for a, b in runs if a != b]
    singles = KeySet.of(single + [NULL] * (NULL in keys))
    return ranges + [_listed(one, name, singles)] * bool(singles)


def _runs(keys: KeySet, rest: KeySet) -> list[tuple[int, int]]:
    """The spans of `keys`, joined across gaps that hold nothing of `rest`."""
    runs: list[tuple[int, int]] = []
    for first, last in keys.spans():
        if runs and not rest & KeySet.between(runs[-1][1], first):
            first = runs.pop()[0]
        runs.append((first, last))
    return runs


def _listed(one: Input, name: str, keys: KeySet) -> str:
    values = _spelled(one, keys)
    return f"{name} == {values[0]}" if len(values) == 1 else f"{name} in ({', '.join(values)})"


def _excluded(one: Input, name: str, rest: KeySet, with_null: bool) -> str:
    """Null fails `!=`, and passes a `not in` that does not list it."""
    named = rest - KeySet.of([NULL])
    if named.count <= 1 and not with_null:
        return f"{name} != {spell_value(one, named.first if named else NULL)}"
    return f"{name} not in ({', '.join(_spelled(one, rest))})"


def _spelled(one: Input, keys: KeySet) -> list[str]:
    return [spell_value(one, key) for key in sorted(keys, key=lambda key: key == NULL)]


def _range(one: Ordered, name: str, first: int, last: int, present: KeySet) -> str:
    """A bound is left out where nothing is beyond it."""
    lower = _bound(one, first) if first > present.first else None
    upper = _bound(one, last + 1) if last < present.last else None
    if upper:
        below = f"{name} {'<' if upper[0] else '<='} {upper[1]}"
        return f"{lower[1]} {'<=' if lower[0] else '<'} {below}" if lower else below
    return f"{name} {'>=' if lower[0] else '>'} {lower[1]}" if lower else f"{name} != null"


def _bound(one: Ordered, threshold: int) -> tuple[bool, str]:
    """The rounder of the two values beside a threshold, and whether it is the one above."""
    above = one.bound(threshold)[0] == ">="
    return above, spell_value(one, threshold if above else threshold - 1)
