# Written by `testbed manifests`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: testbed-orchestrator
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: testbed-orchestrator
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
rules:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - pods/resize
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - secrets
  resourceNames:
  - testbed-token
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: testbed-orchestrator
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: testbed-orchestrator
subjects:
- kind: ServiceAccount
  name: testbed-orchestrator
  namespace: edge-testbed
---
apiVersion: v1
kind: Secret
metadata:
  name: testbed-token
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: testbed-own-run-only
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
  policyTypes:
  - Ingress
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: edge-testbed
          app.kubernetes.io/instance: testbed
          app.kubernetes.io/component: orchestrator
    ports:
    - port: 50051
      protocol: TCP
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: edge-testbed
          app.kubernetes.io/instance: testbed
    ports:
    - port: 8080
      protocol: TCP
