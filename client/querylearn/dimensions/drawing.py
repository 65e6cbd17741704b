"""Drawings of a small class's layers, as text and as a Graphviz graph."""

from querylearn_schemas.protocol.errors import LimitExceeded

from .classes import FiniteClass, Subset
from .closure import is_well_ordered
from .layering import layers, lower_covers
from .report import set_text
from .representation import representation_sets

MAX_DRAWN = 500
DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def layers_text(concepts: FiniteClass) -> str:
    """The top layer first: each concept with its number, its lower covers and, if defined, its R_f."""
    grouped, numbers, below, labels = _diagram(concepts)
    lines = []
    for layer, members in reversed(list(enumerate(grouped))):
        for place, concept in enumerate(members):
            covers = "above " + " ".join(f"#{number}" for number in below[concept]) if below[concept] else ""
            heading = "" if place else f"layer {layer}"
            lines.append([heading, f"#{numbers[concept]}", *labels[concept], covers])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def layers_dot(concepts: FiniteClass) -> str:
    """The Hasse diagram in the DOT language, one rank a layer."""
    grouped, numbers, below, labels = _diagram(concepts)
    lines = ["digraph layers {", "  rankdir=BT", "  node [shape=box]", "  edge [arrowhead=none]"]
    for members in grouped:
        lines.append("  { rank=same; " + " ".join(f"c{numbers[concept]};" for concept in members) + " }")
        for concept in members:
            label = "\n".join(labels[concept]).translate(DOT_ESCAPES)
            lines.append(f'  c{numbers[concept]} [label="{label}"]')
            lines += (f"  c{number} -> c{numbers[concept]}" for number in below[concept])
    return "\n".join([*lines, "}\n"])


def _diagram(
    concepts: FiniteClass,
) -> tuple[list[list[Subset]], dict[Subset, int], dict[Subset, list[int]], dict[Subset, list[str]]]:
    """The layers; and each concept's number, the numbers of its lower covers and the lines of its label."""
    if len(concepts) > MAX_DRAWN:
        raise LimitExceeded(f"a drawing holds at most {MAX_DRAWN} concepts, got {len(concepts):,}")
    grouped = layers(concepts)
    numbers = {concept: number for number, concept in enumerate(each for layer in grouped for each in layer)}
    below = {
        concepts.subset(concept): sorted(numbers[concepts.subset(cover)] for cover in covers)
        for concept, covers in lower_covers(concepts).items()
    }
    labels = {concept: [set_text(concepts.ordered(concept))] for concept in concepts}
    if is_well_ordered(concepts):
        for concept, chosen in representation_sets(concepts).items():
            labels[concept].append("R = " + set_text(concepts.ordered(chosen)))
    return grouped, numbers, below, labels
