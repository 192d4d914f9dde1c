"""The one engine behind every backend, training and Gymnasium. It does no I/O."""
