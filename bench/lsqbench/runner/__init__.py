"""Turns a suite into cases, and takes each through timing and accuracy into the store."""
