"""From ranked candidates, the list's own IDs and people's decisions to a verdict on each record."""
