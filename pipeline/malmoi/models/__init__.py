"""A package for each model. `model.py` tells what a package declares."""
