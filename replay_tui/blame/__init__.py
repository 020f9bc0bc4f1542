"""From code to steps: which step wrote a file or a line."""
