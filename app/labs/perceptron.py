from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.boundary import boundary_plot
from descentlab.app.plots.margin_losses import losses_plot
from descentlab.app.plots.projection import projection_plot
from descentlab.app.plots.weight_surface import weight_surface_plot

LAB = Lab(
    "Perceptron",
    (
        Group("Descent", ("lr", "batch", "start")),
        *(lab.DATA, lab.DATA_SET, lab.LOSS),
        Group("Optimiser", (*lab.OPTIMISER.keys, "start rule", "bias"), lab.OPTIMISER.summary),
        lab.STOPPING,
        Group("", ("keep", "forget", "reset", "own data")),
    ),
    boundary_plot,
    {
        "projection": View("Projection", projection_plot),
        "surface": View("Error surface", weight_surface_plot),
        "losses": View("Losses", losses_plot),
    },
)
