"""Where a linked row and its study disagree."""
