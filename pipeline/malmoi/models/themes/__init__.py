"""Themes without labels. They have no stage: they are found when they are asked for."""
