# testbed run --backend sim --scenario highway.yaml --policy myopic+water-filling,minco,local
description: Twelve vehicles on 900 m of road, with a DAG of their own and several access points.
duration_s: 30

servers:
  count: 4
  clock_ghz: [3, 3, 2, 2]
  vcpu: 4

slices:
  - name: safety
    servers: {es-1: 1, es-2: 0.5}
    bandwidth_share: 0.6
    access_points_m: [[150, 25], [450, 25], [750, 25]]
  - name: bulk
    servers: {es-2: 0.5, es-3: 1, es-4: 1}
    access_points_m: [[225, 25], [675, 25]]

terminals:
  count: 12
  clock_ghz: [1.2, 1.8]

mobility:
  model: driving
  area_m: [900, 20]
  speed_m_per_s: [20, 35]

radio:
  bandwidth_mhz: 40
  backhaul_s: 0.002
  handover_s: 0.03

jobs:
  rate_per_s: 0.4
  size_mbit: [10, 24]
  deadline_s: 1
  cycles_per_bit: 80
  result_share: 0.02
  tasks:
    - {name: capture, share: 0.1, local_only: true}
    - {name: cars, share: 0.45, after: [capture]}
    - {name: lanes, share: 0.35, after: [capture]}
    - {name: plan, share: 0.1, after: [cars, lanes], local_only: true}
