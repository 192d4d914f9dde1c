# Written by `testbed manifests`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-1
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-1
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1240m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-2
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-2
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1240m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-3
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-3
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-3
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1435m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-4
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-4
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-4
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1435m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-5
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-5
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-5
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1395m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-6
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-6
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-6
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1395m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-7
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-7
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-7
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1713m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-es-8
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: es-8
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: es-8
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "1713m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: testbed-terminals
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: worker
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: edge-testbed
      app.kubernetes.io/instance: testbed
      app.kubernetes.io/component: worker
      edge-testbed/worker: terminals
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: worker
        edge-testbed/worker: terminals
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: edge-testbed
            app.kubernetes.io/instance: testbed
            app.kubernetes.io/component: worker
      containers:
      - name: worker
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - edge_worker
        - --listen=[::]:50051
        - --token-file=/secret/token
        - --workload=detector
        resources:
          requests:
            cpu: "55m"
            memory: "128M"
          limits:
            cpu: "2287m"
            memory: "4G"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        ports:
        - name: grpc
          containerPort: 50051
        startupProbe:
          grpc:
            port: 50051
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 10
          timeoutSeconds: 5
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: secret
          mountPath: /secret
      volumes:
      - name: tmp
        emptyDir: {}
      - name: secret
        secret:
          secretName: testbed-token
