"""The Python API, and all that a surface (the command line, the explorer) may import.

`project` does things, and `snapshot` answers questions about the store at one moment. `results`
has the types that they give back, and `errors`, `text` and `glyphs` what is needed to show those.
Only the names that `replay_tui` itself exports are public.
"""

from replay_tui.core.base.version import __version__ as __version__
