"""The project's repository: git, its checkouts, and running commands in a sandbox."""
