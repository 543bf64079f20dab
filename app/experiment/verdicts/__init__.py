"""What happened in a run, why, and what cures it."""
