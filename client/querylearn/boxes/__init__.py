"""Black boxes as oracles: a function, a model, a program, an HTTP endpoint or a person."""

from .blackbox import BlackBox
from .endpoint import Endpoint
from .files import load_box, read_box
from .person import Person
from .program import Program

__all__ = ["BlackBox", "Endpoint", "Person", "Program", "load_box", "read_box"]
