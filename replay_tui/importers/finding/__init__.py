"""Finding transcripts, in files, pipes and git, and telling which need to be read."""
