"""From evidence to each candidate's chance of being the trial."""
