"""The `.nooa/` folder: the graph, evidence and the ledger, and writing to them safely."""
