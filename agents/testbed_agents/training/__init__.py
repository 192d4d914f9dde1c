"""Training the agents. Everything here needs the `train` extra."""
