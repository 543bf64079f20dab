from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.digits import gallery_plot, weights_plot, wrong_plot
from descentlab.app.plots.projection import projection_plot
from descentlab.app.plots.slice import slice_plot

LAB = Lab(
    "Digits",
    (
        Group("Digits", ("classes", "loss")),
        Group("Descent", ("lr", "batch", "start rule")),
        Group("Optimiser", (*lab.OPTIMISER.keys, "reduce", "seed"), lab.OPTIMISER.summary),
        *(lab.STOPPING, Group("", ("keep", "forget", "reset"))),
    ),
    weights_plot,
    {
        "projection": View("Projection", projection_plot),
        "wrong": View("Its mistakes", wrong_plot),
        "slice": View("Slice", slice_plot),
        "gallery": View("Gallery", gallery_plot),
    },
)
