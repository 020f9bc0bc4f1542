"""One module a screen or a dialog."""
