"""An agent that repairs failing tests on a branch of its own, with every step on the graph."""
