"""What a target is: its inputs, its output lattice and its concept, and the interface of an oracle."""
