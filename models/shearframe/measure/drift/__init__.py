"""Drift and sway from accelerations alone, each peak with the range in which the truth lies. See docs/methods.md."""

from shearframe.measure.drift.drift_filter import DriftFilter
from shearframe.measure.drift.estimator import USUAL_CORNER_HZ, Drift, measure_drift
from shearframe.measure.drift.peak import Allowance, Cause, Peak
from shearframe.measure.drift.setup import Setup

__all__ = ["USUAL_CORNER_HZ", "Allowance", "Cause", "Drift", "DriftFilter", "Peak", "Setup", "measure_drift"]
