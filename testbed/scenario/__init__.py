"""Scenarios: validated YAML, with units in the keys."""

from testbed.scenario.loading import load_scenario, shipped_scenarios
from testbed.scenario.schema import Scenario

__all__ = ["Scenario", "load_scenario", "shipped_scenarios"]
