"""Run an edge-offloading policy in a simulator, on local workers or on Kubernetes."""
