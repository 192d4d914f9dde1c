version: 1
description: "DSSO's figure 5: learning curves at three learning rates."
scenario: dsso
policies: [dsso-paper]
train: {steps: 10000}         # chosen: ten decisions for each of the paper's 1,000 iterations, which it does not define
parameters:
  train.learning_rate: [0.001, 0.01, 0.015]
seeds: {first: 5000, count: 10}
