"""The main screens, one to a module."""
