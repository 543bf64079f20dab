"""Styles, scripts, lessons and data sets."""

from pathlib import Path

ASSETS = Path(__file__).parent
