version: 1
description: "DSSO's abstract: energy, latency and drops with sizes and deadlines drawn at random."
scenario: dsso
settings: {duration_s: 250}   # about 1,000 jobs
policies: [dsso-paper, dsso, local, minco, djrom, myopic]
seeds: {first: 5000, count: 10}
