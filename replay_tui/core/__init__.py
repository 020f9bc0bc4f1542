"""The graph, its store, the ledger and the evidence. Nothing here reads the clock."""
