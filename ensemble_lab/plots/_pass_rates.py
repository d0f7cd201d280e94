"""The picture in a class report."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ensemble_lab.plots._charts import bars
from ensemble_lab.plots._style import STYLE, WIDTH, as_png


def pass_rates_png(rates: dict[str, float]) -> bytes:
    with plt.rc_context(STYLE):
        figure = Figure(figsize=(WIDTH, 0.8 + 0.32 * len(rates)))
        ax = bars(rates, "share of graded submissions that pass", ax=figure.subplots())
        ax.set(xlim=(0, 1.12), xticks=[0, 0.25, 0.5, 0.75, 1])
        return as_png(figure)
