"""Everything that users meet: the page, the command line, lessons and exports."""
