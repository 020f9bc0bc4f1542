"""The Python API. The command line and the explorer go through it too."""
