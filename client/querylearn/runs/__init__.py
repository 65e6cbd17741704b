"""Running learners against oracles: one run, its result and its transcript, and comparisons of runs."""
