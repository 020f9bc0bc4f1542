"""`review`: where each hunk of a diff came from, and whether it was checked."""
