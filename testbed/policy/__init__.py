"""The contract that a policy keeps, how one is found by name, and how it drives the engine."""
