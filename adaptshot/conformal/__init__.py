"""Conformal prediction for the scores of any model. NumPy only."""

from adaptshot.conformal.confidence import calibration_error
from adaptshot.conformal.drift import DriftResult, detect_drift
from adaptshot.conformal.estimates import Estimate, share
from adaptshot.conformal.ranks import check_alpha, labels_needed, p_values, passes

__all__ = [
    "DriftResult",
    "Estimate",
    "calibration_error",
    "check_alpha",
    "detect_drift",
    "labels_needed",
    "p_values",
    "passes",
    "share",
]
