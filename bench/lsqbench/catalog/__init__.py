"""Finds solver and dataset files, and reads users' data."""
