"""The rows of compare.py, and what they share."""
