"""ClinicalTrials.gov studies, from an AACT dump or the API."""
