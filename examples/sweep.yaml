# testbed sweep sweep.yaml && testbed report runs/thrifty
name: thrifty
scenario: dsso
policies:
  - {policy: "thrifty.py:Thrifty", label: thrifty}
  - minco
  - djrom
  - myopic
parameters:
  load: [0.5, 1, 1.5, 2]
seeds: 10
