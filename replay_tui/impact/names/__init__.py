"""Names in source code: what an edit defines, and which lines use that."""
