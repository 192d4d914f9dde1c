# Written by `testbed manifests`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: testbed-scenario
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
data:
  scenario.yaml: |
    version: 1
    name: dsso
    description: The DSSO paper. Vehicles offload DAG jobs to two slices on eight unequal
      servers.
    duration_s: 15.0
    load: 1.0
    servers:
      count: 8
      clock_ghz: [2.11, 2.11, 2.6, 2.6, 2.5, 2.5, 3.3, 3.3]
      vcpu: [1.0]
      total_vcpu: 28.0
      memory_gb: [4.0]
      shuffle: false
    slices: 2
    slicing: cut
    slice_power_w: [2.0, 4.0]
    terminals:
      count: 8
      clock_ghz: [1.6, 1.8, 1.8, 1.8, 2.4, 2.4, 2.4, 2.4]
      min_clock_ghz: 0.4
      capacitance: 1.0e-28
      pinned: {}
    mobility:
      model: scattered
      area_m: [200.0, 200.0]
      speed_m_per_s: [0.0, 30.0]
      station_spacing_m: 400.0
      station_offset_m: 50.0
      stay_s: 60.0
    radio:
      bandwidth_mhz: 20.0
      channel: urban
      carrier_ghz: 3.5
      noise_dbm: -85.0
      power_w: [0.01, 1.0]
      access: exclusive
      sender_share: 1.0
      access_points: 1
      backhaul_s: 0.0
      handover_s: 0.0
    jobs:
      arrivals: poisson
      rate_per_s: [0.5]
      slot_s: 0.5
      passengers: 30.0
      size_mbit: [16.0, 48.0]
      size_distribution: uniform
      deadline_s: [0.6, 1.4]
      cycles_per_bit: 40.0
      result_share: 0.05
      task_deadline_share: 0.9
      tasks:
      - name: task-1
        share: 0.05
        after: []
        local_only: true
      - name: task-2
        share: 0.3
        after: [task-1]
        local_only: false
      - name: task-3
        share: 0.3
        after: [task-1]
        local_only: false
      - name: task-4
        share: 0.3
        after: [task-2, task-3]
        local_only: false
      - name: task-5
        share: 0.05
        after: [task-4]
        local_only: true
    work: {item_mbit: 1.1, continuous: false, pacing: measured}
    weights: {time: 0.55, energy: 0.45}
    faults: []
    on_failure: reroute
    limits: {lane_tasks: 10000, open_jobs: 50000, attempts: 3}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: testbed-orchestrator
  namespace: edge-testbed
  labels:
    app.kubernetes.io/name: edge-testbed
    app.kubernetes.io/instance: testbed
    app.kubernetes.io/component: orchestrator
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: edge-testbed
        app.kubernetes.io/instance: testbed
        app.kubernetes.io/component: orchestrator
    spec:
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: testbed-orchestrator
      containers:
      - name: orchestrator
        image: edge-testbed:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - testbed.kubernetes.orchestrator
        - --run=testbed
        - --policy=dsso+td3,minco,djrom
        - --seed=0
        resources:
          requests:
            cpu: "200m"
            memory: "256M"
          limits:
            memory: "4Gi"
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        env:
        - name: TESTBED_NODE
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: TESTBED_NODE_MILLICORES
          valueFrom:
            resourceFieldRef:
              resource: limits.cpu
              divisor: "1m"
        - name: OMP_NUM_THREADS
          value: "1"
        - name: OPENBLAS_NUM_THREADS
          value: "1"
        - name: MKL_NUM_THREADS
          value: "1"
        volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: inputs
          mountPath: /inputs
      volumes:
      - name: tmp
        emptyDir: {}
      - name: inputs
        configMap:
          name: testbed-scenario
      restartPolicy: Never
