"""The policy: which analyzers run and how, its file, and its history."""
