SELECT * EXCLUDE (content_hash, search_title, title_key, title_terms, sponsor_stems, spellings, synonyms)
FROM profiles SEMI JOIN wanted ON nct_id = key
