"""From a sweep of training runs to a table and figures. It needs the ``[train]`` extra."""

from gridcade.experiments.reporting import Report, report
from gridcade.experiments.sweeping import SweepFailed, sweep

__all__ = ["Report", "SweepFailed", "report", "sweep"]
