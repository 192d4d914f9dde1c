version: 1
description: "DSSO's figures 10 to 12: energy, latency and drops against the deadline."
scenario: dsso
settings: {duration_s: 250}   # sizes stay uniform, with the paper's mean of 32
policies: [dsso-paper, dsso, local, minco, djrom, myopic]
parameters:
  jobs.deadline_s: [0.6, 0.8, 1.0, 1.2, 1.4]
seeds: {first: 5000, count: 10}
