"""Sweeps: policies by parameters by seeds, with paired arrivals."""
