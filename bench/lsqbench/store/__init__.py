"""The log of a run, its files on disk, and the cases derived from it."""
