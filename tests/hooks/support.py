from tests.loop.support import set_policy

POLICY = """
[config.no_skipped_tests]
match = { kind = "edit", path = "tests/**", added = 'pytest\\.mark\\.skip' }
unless = { added = 'reason=' }
message = "Fix the code."
guard = "deny"

[config.keep_migrations]
match = { path = "/db/migrations" }
message = "Add a new migration."
guard = "deny"

[config.releases]
match = { command = 'touch RELEASE' }
message = "A person makes releases."
guard = "ask"

[config.no_prints]
match = { added = 'print\\(' }
message = "Use the logger."
guard = "warn"

[config.no_listing]
match = { command = 'ls' }
"""
SKIP = "@pytest.mark.skip"


def adopt_guards(project):
    set_policy(project, POLICY)
