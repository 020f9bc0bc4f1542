"""`impact --patch`: a patch that takes back an edit, a prompt or a run."""
