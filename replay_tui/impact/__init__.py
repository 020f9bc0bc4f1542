"""Which steps depend on a step and why, and working through them after a fix."""
