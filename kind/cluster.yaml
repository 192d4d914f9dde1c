# One node, because kind's nodes all share this machine's cores and each would count them as its own.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: edge-testbed
nodes:
  - role: control-plane
