DELETE FROM store.studies WHERE list_name = $1 AND (
    coalesce(content_hash, '') NOT IN (SELECT unnest($2::VARCHAR[]))
    OR nct_id NOT IN (SELECT nct_id FROM store.candidates WHERE list_name = $1 AND score IS NOT NULL)
)
