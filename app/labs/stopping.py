from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.polynomial import fits_plot
from descentlab.app.plots.validation import validation_plot

LAB = Lab(
    "Stopping",
    (
        Group("Stopping", ("stop", "patience", "tol", "steps")),
        Group("Fit", ("lr", "degree", "noise")),
        Group("Data set", ("n", "holdout", *lab.DATA_SET.keys), lab.data_summary),
        Group("Scaling", ("reduce", "scale"), lambda s: f"{s.reduce}, {s.scale}"),
        Group("Optimiser", ("batch", *lab.OPTIMISER.keys, "start rule"), lab.OPTIMISER.summary),
        Group("", ("reset", "own data")),
    ),
    fits_plot,
    {"losses": View("Training and validation", validation_plot)},
)
