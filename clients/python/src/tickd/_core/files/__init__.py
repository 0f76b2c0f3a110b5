"""Finds the files that a scene names, and gives a server those and no others."""
