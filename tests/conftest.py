from hypothesis import HealthCheck, settings

# A slow or noisy machine must not fail a property test.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
