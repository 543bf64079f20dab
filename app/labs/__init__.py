"""The labs. Each has a row in experiment/setups.py, and a file here of the same name."""

from importlib import import_module

from descentlab.app.experiment.setups import SETUPS
from descentlab.app.labs.lab import Lab

LABS: dict[str, Lab] = {name: import_module(f"{__name__}.{name}").LAB for name in SETUPS}
