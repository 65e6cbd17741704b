"""`compare`: several learners on the same targets, with nothing shared between runs."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import Any

from querylearn_schemas.model.oracle import Oracle
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.errors import (
    InvalidInput,
    QueryLearnError,
    UnsupportedQuery,
    excerpt,
)
from querylearn_schemas.protocol.fields import Json

from ..errors import OutsideClass
from ..learners.own import UserLearner
from ..oracles.account import read_budget
from ..oracles.apart import apart
from ..oracles.http import without_login
from ..oracles.remote import connect
from ..oracles.teachers import as_oracle
from .driver import resolve
from .learning import learn
from .result import Repeats, Run

Subject = Oracle | Target | str  # an oracle, a target to be taught in process, or a URL
Entrant = str | UserLearner | tuple[str | UserLearner, Mapping[str, Any]]  # a learner, perhaps with options

_HEADINGS = {
    "calls": "calls",
    "mq": "MQ",
    "eq": "EQ",
    "sq": "SQ",
    "examples": "examples",
    "requests": "requests",
}


@dataclass(frozen=True)
class Comparison:
    runs: list[Run]

    @property
    def kinds(self) -> dict[str, str]:
        """The kinds of usage that some run has, each with its heading."""
        return {kind: text for kind, text in _HEADINGS.items() if any(r.usage.get(kind) for r in self.runs)}

    @property
    def repeats(self) -> list[Repeats]:
        groups = groupby(self.runs, lambda run: (run.target, run.learner))
        return [Repeats(target, learner, list(runs)) for (target, learner), runs in groups]

    def __str__(self) -> str:
        """Over several seeds, each figure is the median, with the least and the most in brackets."""
        kinds = self.kinds
        rows = [["target", "learner", "status", *kinds.values(), "size", "seconds"]]
        for each in self.repeats:
            counts = [each.spent(kind).text() for kind in kinds]
            size, seconds = each.spread(lambda run: run.size), each.spread(lambda run: run.seconds)
            figures = [*counts, size.text() if size else "-", seconds.text(".2f") if seconds else "-"]
            rows.append([each.target, each.learner, each.status, *figures])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        aligned = [str.ljust] * 3 + [str.rjust] * (len(widths) - 3)
        lines = (zip(aligned, row, widths, strict=True) for row in rows)
        return "\n".join("  ".join(align(cell, width) for align, cell, width in line) for line in lines)

    def to_json(self) -> dict[str, Json]:
        return {"runs": [run.to_json() for run in self.runs]}

    def plot(self, path: str | Path) -> None:
        """Save a bar chart, in the format that the file's ending names. Needs the `plot` extra."""
        from .plots import plot_runs

        plot_runs(self.repeats, self.kinds, Path(path))


def compare(
    oracles: Subject | Iterable[Subject] | Mapping[str, Subject],
    learners: Iterable[Entrant] | Mapping[str, Entrant],
    *,
    seed: int = 0,
    seeds: int = 1,
    budget: Mapping[str, int] | None = None,
    on_run: Callable[[Run], None] | None = None,
) -> Comparison:
    """Run every learner on every oracle, each run with the whole `budget` and no answer from another.

    Each pair runs `seeds` times, with the seeds from `seed` up.
    An oracle may be a URL, which each run connects to afresh: with a token, in an attempt of its own.
    A learner is as for `learn`, or a pair of that and its options. Mappings give the names to show. A run
    that fails is reported and the rest go on; Ctrl-C ends the comparison with the runs so far.
    """
    read_budget(budget)
    if type(seeds) is not int or seeds < 1:
        raise InvalidInput(f"expected a count of 1 or more, got {excerpt(seeds)}", "seeds")
    targets = _named([oracles] if isinstance(oracles, Subject) else oracles, _target_name)
    entrants = _named([learners] if isinstance(learners, str) else learners, _learner_name)
    if not targets or not entrants:
        raise InvalidInput("expected at least one oracle and one learner")
    for learner, options in map(_with_options, entrants.values()):
        resolve(learner, seed, options)  # a slip in the last name is found before anything is spent
    runs = []
    for target, name, each in product(targets, entrants, range(seed, seed + seeds)):
        run = _run(target, targets[target], name, entrants[name], seed=each, budget=budget)
        runs.append(run._replace(seed=each))
        if on_run:
            on_run(runs[-1])
        if runs[-1].status == "interrupted":
            break
    return Comparison(runs)


def _run(target: str, source: Subject, name: str, entrant: Entrant, **settings: Any) -> Run:
    learner, options = _with_options(entrant)
    started, oracle = time.monotonic(), None
    try:
        oracle = apart(connect(source) if isinstance(source, str) else as_oracle(source, settings["seed"]))
        result = learn(oracle, learner, **settings, **options)
    except KeyboardInterrupt:
        status, reason = "interrupted", ""
    except QueryLearnError as error:
        refused = oracle and isinstance(error, OutsideClass | UnsupportedQuery | InvalidInput)
        status, reason = "refused" if refused else "error", str(error)
    else:
        return Run(target, name, result.status, result.reason, result.usage, result.seconds, result)
    return Run(target, name, status, reason, oracle.usage if oracle else {}, time.monotonic() - started)


def _named(items: Iterable[Any] | Mapping[str, Any], name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(items, Mapping):
        return dict(items)
    named, counts = {}, Counter[str]()
    for item in items:
        counts[name := name_of(item)] += 1
        named[name if counts[name] == 1 else f"{name} ({counts[name]})"] = item
    return named


def _target_name(source: Subject) -> str:
    if isinstance(source, str):
        return without_login(source).rstrip("/").rpartition("/")[2]
    return (source if isinstance(source, Target) else source.description).name or "target"


def _learner_name(entrant: Entrant) -> str:
    learner, options = _with_options(entrant)
    settings = (f"{name}={getattr(value, '__name__', value)}" for name, value in options.items())
    return " ".join([str(getattr(learner, "__name__", learner)), *settings])


def _with_options(entrant: Entrant) -> tuple[str | UserLearner, dict[str, Any]]:
    return (entrant[0], dict(entrant[1])) if isinstance(entrant, tuple) else (entrant, {})
