"""Plots, the report and notebook displays."""
