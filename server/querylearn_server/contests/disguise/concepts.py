"""A concept with some variables negated and its outputs renamed."""

from dataclasses import dataclass

from querylearn_schemas.model.concepts import (
    Circuit,
    CircuitBuilder,
    Cnf,
    Concept,
    Const,
    DecisionList,
    Dnf,
    Expr,
    Join,
    Meet,
    Parity,
    PerBit,
    Tree,
)
from querylearn_schemas.model.lattices import BOOLEAN

from .outputs import Outputs


@dataclass(frozen=True)
class Rewriter:
    """Negates the variables in the mask `flips`, and renames the outputs."""

    flips: int
    outputs: Outputs

    @property
    def conditions(self) -> "Rewriter":
        return Rewriter(self.flips, Outputs(BOOLEAN))

    def __call__(self, concept: Concept) -> Concept:
        flips, value = self.flips, self.outputs.value
        match concept:
            case Const():
                return Const(value(concept.value))
            case Dnf(terms) | Cnf(terms):
                moved = ((o & ~flips | z & flips, z & ~flips | o & flips, value(v)) for o, z, v in terms)
                return type(concept)(tuple(moved))
            case Tree(splits, leaves):
                turned = ((v, high, low) if flips >> v & 1 else (v, low, high) for v, low, high in splits)
                return Tree(tuple(turned), tuple(map(self, leaves)))
            case DecisionList(rules, default):
                return DecisionList(tuple((self.conditions(c), self(o)) for c, o in rules), self(default))
            case PerBit(concepts):
                return PerBit(tuple(self.conditions(concepts[bit]) for bit in self.outputs.bits))
            case Join(concepts) | Meet(concepts):
                return type(concept)(tuple(map(self, concepts)))
            case Parity(mask, negate):
                return Parity(mask, negate != (mask & flips).bit_count() % 2)
            case Expr():
                return self._circuit(concept.circuit)
            case Circuit():
                return self._circuit(concept)
        raise TypeError(f"no disguise is known for {type(concept).__name__}")

    def _circuit(self, circuit: Circuit) -> Circuit:
        builder = CircuitBuilder()
        gates: list[int] = []
        for op, args in circuit.gates:
            gate = builder.gate(op, *(args if op == "var" else [gates[arg] for arg in args]))
            gates.append(builder.gate("not", gate) if op == "var" and self.flips >> args[0] & 1 else gate)
        bits = self.outputs.bits if len(circuit.outputs) > 1 else (0,)
        return builder.build(*(gates[circuit.outputs[bit]] for bit in bits))
