"""Sizes above which we refuse, or cut, rather than run out of time or memory."""

MIB = 1024 * 1024

NODES_IN_STORE = 2_000_000
RECORD_BYTES = 256 * MIB
RECORD_DEPTH = 200
BODY_BYTES = 8 * MIB
BLAMED_BYTES = 4 * MIB
REPLAY_STEPS = 10_000
