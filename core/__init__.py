"""The mathematics: numpy and the standard library only, with no files and no interface."""
