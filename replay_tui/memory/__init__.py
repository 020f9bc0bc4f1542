"""Audit memory. It informs, and never decides."""
