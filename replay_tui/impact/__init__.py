"""Which steps depend on a step and why, and working through them after a fix.

`grading` grades the later steps from the transcripts alone. `answering` adds the short answer from
the working tree and git, and `summary` words it.
"""
