FROM outcome_findings
WHERE list_name = ? AND kind NOT IN ('matched', 'core_covered') AND 'primary' IN (record_role, registry_role)
