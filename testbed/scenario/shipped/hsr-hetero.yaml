# Everything here is chosen: the paper's servers are equal and have no other tenants.
version: 1
extends: hsr
description: The rail scenario with unequal servers and bursts of background load.
servers:
  clock_ghz: [4, 6, 8, 10, 10, 10, 10, 12, 14, 16]
  shuffle: true               # by the seed
background:
  share: 0.75                 # of a server's slot
  start_probability: 0.025    # for each server and slot
  end_probability: 0.1
