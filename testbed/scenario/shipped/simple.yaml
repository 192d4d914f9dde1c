version: 1
description: A textbook queue. Eight FIFO servers behind one link, exponential work, 70% load.
duration_s: 20

servers:
  count: 8
  clock_ghz: [1, 1, 2, 2, 3, 3, 4, 4]

slice_power_w: 2

terminals:
  count: 1

radio:
  upload_s: 0.002             # one FIFO link
  power_w: 0.2

jobs:
  rate_per_s: 112
  size_mbit: 0.125            # 125 ms at 1 GHz
  size_distribution: exponential
  cycles_per_bit: 1000
  deadline_s: 1

work:
  item_mbit: 0.125
  continuous: true
