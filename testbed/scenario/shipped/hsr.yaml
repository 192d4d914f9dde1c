# Values marked "chosen" are ours: the paper does not give them.
version: 1
description: The rail paper. Trains split one job a slot among K of ten equal trackside servers.
duration_s: 100               # chosen: 200 slots from empty queues

servers:                      # named es-1 ... es-10, each at a base station
  count: 10
  clock_ghz: 10
  vcpu: 1                     # chosen

slices: 1
slice_power_w: 2              # chosen
candidates: 5                 # chosen; K, drawn by P_load

terminals:
  count: 3                    # chosen; trains have no CPU

mobility:
  model: ring                 # chosen
  station_spacing_m: 400
  station_offset_m: 50        # chosen
  speed_m_per_s: [0, 100]

radio:
  bandwidth_mhz: 100
  channel: winner-d2a
  carrier_ghz: 3.5            # chosen
  noise_dbm: -100
  power_w: 0.199526231        # 23 dBm
  access: dedicated           # trains do not share the band

jobs:
  arrivals: slotted           # a slot's passenger tasks are summed into one job
  slot_s: 0.5
  passengers: 30              # the arrival rate; --load multiplies it
  size_mbit: [0.1, 0.6]       # for each passenger
  deadline_s: 5
  cycles_per_bit: 1100

work:
  item_mbit: 0.3              # one 624x192 JPEG frame

weights: {time: 0.55, energy: 0.45}   # chosen
