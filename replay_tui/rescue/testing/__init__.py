"""Running the project's tests, and judging their results."""
