"""All SQL. This folder installs as linkage.sql."""
