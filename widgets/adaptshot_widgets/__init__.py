"""Notebook panels for AdaptShot Lab."""

from adaptshot_widgets.workbench import Diagnose, Label, Review, Trust, Workbench

__all__ = ["Diagnose", "Label", "Review", "Trust", "Workbench"]
