"""Whether the tests, linters, type checkers and builds that a step ran have passed."""
