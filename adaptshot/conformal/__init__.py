"""Conformal prediction for the scores of any model. NumPy only."""

from adaptshot.conformal.ranks import check_alpha, labels_needed, p_values, passes

__all__ = ["check_alpha", "labels_needed", "p_values", "passes"]
