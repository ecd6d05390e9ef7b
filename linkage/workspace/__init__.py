"""Files on disk: where they lie, how they are replaced, and people's decisions."""
