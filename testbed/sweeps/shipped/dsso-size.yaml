version: 1
description: "DSSO's figures 7 to 9: energy, latency and drops against input size."
scenario: dsso
settings: {duration_s: 250, jobs.deadline_s: 1}
policies: [dsso-paper, dsso, local, minco, djrom, myopic]
parameters:
  jobs.size_mbit: [16, 24, 32, 40, 48]
seeds: {first: 5000, count: 10}
