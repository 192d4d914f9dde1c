version: 1
extends: dsso
description: The DSSO scenario with arrivals replayed from a synthetic trace that has a burst from 6 to 8 s.
jobs:
  arrivals: trace
  file: burst.csv
