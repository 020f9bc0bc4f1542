"""From code to steps: who wrote a line, a commit or a diff."""
