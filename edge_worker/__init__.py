"""The gRPC worker: lanes, pacing and workloads."""
