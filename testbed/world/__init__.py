"""What happens whatever the policy does: jobs, positions and fading, from the seed alone."""
