"""From rows of text to a table: its header, its asides and its broken rows."""
