"""The plots: each is built once, then shown a result."""
