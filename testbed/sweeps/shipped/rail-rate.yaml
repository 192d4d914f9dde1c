version: 1
description: "The rail paper's figures 4b and 5b: throughput and delay against the arrival rate."
scenario: hsr
settings: {candidates: 10}
policies: [td3-paper, td3, random-split, no-partition, water-filling]
parameters:
  jobs.passengers: [20, 30, 40, 50]
seeds: {first: 5000, count: 10}
