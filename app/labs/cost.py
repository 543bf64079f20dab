from functools import partial

from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.costs import memory_plot, operations_plot
from descentlab.app.plots.workings import the_counts

LAB = Lab(
    "Cost",
    (
        Group("Size", ("features", "rows")),
        Group("Descent", ("condition", "accuracy")),
        Group("", ("reset",)),
    ),
    operations_plot,
    {"memory": View("Memory", memory_plot)},
    curve=partial(operations_plot, along="rows"),
    workings=the_counts,
)
