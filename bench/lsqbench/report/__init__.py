"""Tables, plots, pages and comparisons. Reads stored results and nothing else."""
