"""History: what did the agents do? `screen` joins `panes` with one module for each set of keys."""
