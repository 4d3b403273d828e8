"""Decides the next visit, and takes it through timing and accuracy into the store."""
