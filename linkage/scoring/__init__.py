"""From a record and its candidates to evidence, a probability and a decision."""
