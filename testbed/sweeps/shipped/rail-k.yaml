version: 1
description: "The rail paper's figures 4a and 5a: throughput and delay against K."
scenario: hsr
policies:
  - {policy: td3-paper, only: {candidates: [5, 10]}}   # its network has a fixed size, and these two ship
  - td3
  - random-split
  - no-partition
  - water-filling
parameters:
  candidates: [3, 5, 8, 10]
seeds: {first: 5000, count: 10}
