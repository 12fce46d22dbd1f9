"""Notebook panels for AdaptShot Lab."""

from adaptshot_widgets.explorers import BreakIt, CoverageTradeOff, WhyItWorks
from adaptshot_widgets.workbench import Diagnose, Label, Review, Trust, Workbench

__all__ = [
    "BreakIt",
    "CoverageTradeOff",
    "Diagnose",
    "Label",
    "Review",
    "Trust",
    "WhyItWorks",
    "Workbench",
]
