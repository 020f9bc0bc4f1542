"""Links between commits and the runs and steps behind them.

A link is known by content (`contents`, `matching`), by the hash that `git commit` printed
(`git_output`) or by a trailer (`trailers`). `linker` combines the three.
"""
