"""Link a list of clinical trials to ClinicalTrials.gov."""
