from hypothesis import settings

# Seeded, and with no deadline: a slow machine must not fail a test.
settings.register_profile("project", derandomize=True, deadline=None, database=None)
settings.load_profile("project")
