"""`querylearn contest`. Importing a module of commands adds them to the group."""

from . import organising, playing, repairs
from .group import contest

__all__ = ["contest", "organising", "playing", "repairs"]
