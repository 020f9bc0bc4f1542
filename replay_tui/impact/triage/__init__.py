"""Working through the steps that a fix impacts."""
