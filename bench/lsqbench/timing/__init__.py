"""Worker processes, the clock, and what follows from its samples."""
