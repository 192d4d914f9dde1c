# Written by `testbed manifests`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-depot
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: depot
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: depot
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: depot
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: depot
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - testbed.kubernetes.depot
        - /depot
        - /secret/token
        - "8080"
        resources:
          requests:
            cpu: "10m"
            memory: "32M"
          limits:
            memory: "512M"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        startupProbe:
          tcpSocket:
            port: 8080
          periodSeconds: 1
          failureThreshold: 300
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
        - name: depot
          mountPath: /depot
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
      - name: depot
        emptyDir: {}
