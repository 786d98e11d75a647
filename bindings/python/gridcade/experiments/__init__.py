"""Turns any algorithm's training runs into a table and figures. It needs the ``[train]`` extra."""

from gridcade.experiments.reporting.report import Report, report
from gridcade.experiments.sweeping.sweep import SweepFailed, sweep
from gridcade.runs.run import Run

__all__ = ["Report", "Run", "SweepFailed", "report", "sweep"]
