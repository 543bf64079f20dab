"""One file for each verb of the `descentlab` command."""
