"""What runs inside a worker process.

A worker may be another Python (3.9 or later) that has only NumPy and the solver's library. So this folder
imports nothing else, and from lsqbench only the statuses and the file loader.
"""
