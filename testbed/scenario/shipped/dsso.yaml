# Values marked "chosen" are ours: the paper does not give them.
version: 1
description: The DSSO paper. Vehicles offload DAG jobs to two slices on eight unequal servers.
duration_s: 15                # emulated seconds in which jobs arrive

servers:                      # named es-1 ... es-8
  count: 8
  clock_ghz: [2.11, 2.11, 2.6, 2.6, 2.5, 2.5, 3.3, 3.3]
  total_vcpu: 28              # dealt equally
  memory_gb: 4

slices: 2                     # or a list: - {name: fast, servers: {es-7: 1, es-8: 0.5}, bandwidth_share: 0.3}
slice_power_w: [2, 4]         # chosen; linear from the first slice to the last

terminals:                    # named terminal-1 ... terminal-8
  count: 8
  clock_ghz: [1.6, 1.8, 1.8, 1.8, 2.4, 2.4, 2.4, 2.4]   # the phones' 2.4 is chosen
  min_clock_ghz: 0.4          # chosen
  capacitance: 1e-28          # chosen

mobility:
  model: scattered            # chosen: a uniform position for each job
  area_m: [200, 200]

radio:
  bandwidth_mhz: 20           # over all slices
  channel: urban              # chosen
  noise_dbm: -85              # chosen
  power_w: [0.01, 1]          # chosen
  access: exclusive           # chosen: one sender at a time in each slice

jobs:
  arrivals: poisson           # chosen
  rate_per_s: 0.5             # chosen; for each terminal
  size_mbit: [16, 48]
  deadline_s: [0.6, 1.4]
  cycles_per_bit: 40          # chosen
  result_share: 0.05          # chosen
  task_deadline_share: 0.9    # chosen
  tasks:                      # shares are chosen
    - {name: task-1, share: 0.05, local_only: true}
    - {name: task-2, share: 0.30, after: [task-1]}
    - {name: task-3, share: 0.30, after: [task-1]}
    - {name: task-4, share: 0.30, after: [task-2, task-3]}
    - {name: task-5, share: 0.05, after: [task-4], local_only: true}

work:
  item_mbit: 1.1              # one full-size JPEG frame
  pacing: measured            # or modelled, for the least variance

weights: {time: 0.55, energy: 0.45}

faults: []                    # such as - {kind: crash, target: es-3, at_s: 5, for_s: 4}
on_failure: reroute           # or retry, or drop
