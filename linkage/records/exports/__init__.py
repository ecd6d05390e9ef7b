"""Files that registries and reference managers export. Each format is a module with one `EXPORT`."""
