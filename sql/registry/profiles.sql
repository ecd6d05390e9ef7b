SELECT * EXCLUDE (search_title, title_key, title_terms, spellings, synonyms)
FROM profiles SEMI JOIN wanted ON nct_id = key
