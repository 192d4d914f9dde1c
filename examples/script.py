"""The Python API: compare two policies over five seeds, read the tables, and write a report."""

import pandas as pd
from thrifty import Thrifty

import testbed

runs = [testbed.run("dsso", {"thrifty": Thrifty, "myopic": "myopic"}, backend="sim", seed=seed) for seed in range(5)]

summary = pd.concat(run.summary for run in runs)
print(summary.groupby("policy")[["latency_mean_s", "energy_mean_j", "drop_ratio"]].mean())
print(runs[0].tasks.groupby(["policy", "placement"]).size())
print(testbed.report(*runs, baseline="myopic"))
