"""Pure functions over text: normalising, identifiers, abbreviations, spelling."""
