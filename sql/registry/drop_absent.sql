-- A study whose own row could not be read stays as it was.
DELETE FROM studies WHERE nct_id NOT IN (SELECT nct_id FROM staged_studies) AND nct_id NOT IN (FROM unread_studies)
