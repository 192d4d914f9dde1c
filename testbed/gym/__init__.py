"""Gymnasium environments on the testbed's engine, and the adapter that runs what they train."""
