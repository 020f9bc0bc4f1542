"""The history as the rows of a tree."""
