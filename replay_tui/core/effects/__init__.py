"""What a step did to files and to the repository, whichever tool or command did it."""
