"""Worker processes, rounds and intervals."""
