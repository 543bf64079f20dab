"""The labs: each names its controls and its plots."""
