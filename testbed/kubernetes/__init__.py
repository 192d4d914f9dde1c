"""Runs on Kubernetes: the objects, the launcher on the user's machine, and what runs in the pods."""
