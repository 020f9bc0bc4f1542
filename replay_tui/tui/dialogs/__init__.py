"""The dialogs that open over a screen, one to a module."""
