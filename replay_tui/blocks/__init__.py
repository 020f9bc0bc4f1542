"""Blocks: a property graph in pieces, as PG-JSONL.

`from_store` and `from_neo4j` extract a block, and `writing` saves it. `reading` parses it, and
`engine` replays it into `to_store` or `to_neo4j`. Both ways it passes through a `spool` on disk.
"""
