"""What a shell command line does to files. Nothing here runs one."""
