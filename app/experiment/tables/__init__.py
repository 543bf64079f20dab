"""Reading the tables that people bring."""
