"""The exact solution of a problem, and the verdict on an answer to it."""
