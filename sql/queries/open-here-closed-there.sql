-- Trials that the list calls open, but that the registry says are no longer recruiting
SELECT list_name, record_id, nct_id, local_status, registry_status, title, row_number
FROM links
WHERE decision = 'linked'
    AND regexp_matches(local_status, '\b(open|active|recruiting|enrolling|accruing|ongoing)\b', 'i')
    AND NOT regexp_matches(local_status, '\b(not|no longer|closed|suspended)\b', 'i')
    AND registry_status IN ('ACTIVE_NOT_RECRUITING', 'COMPLETED', 'TERMINATED', 'WITHDRAWN', 'SUSPENDED', 'NO_LONGER_AVAILABLE')
ORDER BY list_name, row_number
