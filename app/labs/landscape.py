from descentlab.app.experiment.words import count
from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.landscape import landscape_plot, relief_plot

LAB = Lab(
    "Landscapes",
    (
        Group("Descent", ("lr", "start", "noise", "seed")),
        Group("Landscape", ("surface",)),
        Group("Race", ("race",), lambda s: count(len(s.race), "rival") if s.race else "alone"),
        *(lab.OPTIMISER, lab.STOPPING, Group("", ("keep", "forget", "reset"))),
    ),
    landscape_plot,
    {"relief": View("3-D", relief_plot)},
)
