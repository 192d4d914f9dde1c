# Written by `testbed manifests`.
apiVersion: v1
kind: Namespace
metadata:
  name: edge-testbed
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
