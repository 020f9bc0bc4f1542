"""Running a project's commands: in a throwaway checkout, with its environment, in a sandbox."""
