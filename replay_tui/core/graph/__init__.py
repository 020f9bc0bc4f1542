"""The graph of steps and fixes: its file, its index, and the questions that it answers."""
