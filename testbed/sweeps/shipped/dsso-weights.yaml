version: 1
description: "DSSO's figure 6: latency and energy against the weight factors."
scenario: dsso
settings: {duration_s: 250}
policies: [dsso-paper, dsso, myopic]
parameters:
  weights.time:
    values: [0.1, 0.3, 0.55, 0.7, 0.9]
    along: {weights.energy: [0.9, 0.7, 0.45, 0.3, 0.1]}
seeds: {first: 5000, count: 10}
