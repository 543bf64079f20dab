from descentlab.app.labs import lab
from descentlab.app.labs.lab import Group, Lab, View
from descentlab.app.plots.cloud import cloud_plot
from descentlab.app.plots.error_surface import surface_plot
from descentlab.app.plots.fit import fit_plot
from descentlab.app.plots.row_gradients import gradients_plot
from descentlab.app.plots.scaling import scaling_plot
from descentlab.app.plots.sweep import sweep_plot

LAB = Lab(
    "Regression",
    (
        Group("Descent", ("lr", "batch", "start")),
        *(lab.DATA, lab.DATA_SET, lab.LOSS, lab.OPTIMISER, lab.STOPPING, lab.COMPARE, lab.BUTTONS),
    ),
    surface_plot,
    {
        "data": View("Data", fit_plot),
        "gradients": View("Gradients", gradients_plot, {"at": "0"}),
        "cloud": View("SGD cloud", cloud_plot, {"batch": "1", "order": "random", "steps": "400"}),
        "sweep": View("Rates", sweep_plot),
        "scaling": View("Scaling", scaling_plot),
    },
)
