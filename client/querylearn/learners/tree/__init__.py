"""A learner that returns a decision tree close to the smallest, over any output domain."""

from .learner import TreeLearner, tree

__all__ = ["TreeLearner", "tree"]
