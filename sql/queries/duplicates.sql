-- Rows of one list that link to the same study
FROM duplicates
