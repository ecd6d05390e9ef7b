-- Open studies come first, and then the newest, since hospitals' lists are mostly of those.
SELECT title_key, search_title FROM profiles SEMI JOIN wanted ON title_key = key JOIN studies USING (nct_id)
GROUP BY ALL
ORDER BY bool_or(status IN ('RECRUITING', 'NOT_YET_RECRUITING', 'ENROLLING_BY_INVITATION', 'ACTIVE_NOT_RECRUITING')) DESC
    NULLS LAST, max(nct_id) DESC
