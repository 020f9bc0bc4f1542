"""Blocks: a property graph in pieces, as PG-JSONL."""
