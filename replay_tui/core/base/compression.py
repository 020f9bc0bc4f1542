"""Zstandard, which the standard library has from Python 3.14."""

import sys
from types import ModuleType


def load_zstd() -> ModuleType:
    """Import zstd on first use, which many commands never come to."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
