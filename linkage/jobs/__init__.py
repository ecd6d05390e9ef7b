"""Each job as a short line of calls to the stages."""
