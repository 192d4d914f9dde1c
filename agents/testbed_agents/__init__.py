"""DSSO, TD3 and the baselines."""
