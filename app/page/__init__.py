"""The page: what a visitor's browser is sent, and how it is served."""
