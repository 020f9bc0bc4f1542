"""What the formats share to turn a transcript into records."""
