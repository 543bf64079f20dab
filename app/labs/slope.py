from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.one_weight import hill_plot, slope_plot

LAB = Lab(
    "One weight",
    (
        Group("Descent", ("lr", "start", "noise", "seed")),
        Group("Curve", ("surface",)),
        *(lab.OPTIMISER, lab.STOPPING, Group("", ("keep", "forget", "reset"))),
    ),
    hill_plot,
    {"slope": View("Slope", slope_plot)},
)
