"""What a format needs that carries the runs of other agents, with their outputs as they were."""

from replay_tui.importers.formats.codex import outputs as codex
from replay_tui.importers.formats.gemini_cli import outputs as gemini_cli

UNWRAPPERS = (codex.unwrap, gemini_cli.unwrap)
