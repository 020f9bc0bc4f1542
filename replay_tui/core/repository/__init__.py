"""The project's repository: git, and its checkouts."""
