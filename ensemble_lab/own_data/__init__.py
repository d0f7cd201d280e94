"""Read a table of your own, and find out whether an ensemble is worth it there."""

from ensemble_lab.own_data._compare import compare
from ensemble_lab.own_data._reading import read_table

__all__ = ["compare", "read_table"]
