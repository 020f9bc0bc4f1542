"""The shapes of the data: nodes, imported records, edits and ledger events."""
