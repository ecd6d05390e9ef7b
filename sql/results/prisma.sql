SELECT (SELECT count(DISTINCT list_name) FROM store.records) AS lists, sum(records)::BIGINT AS records,
    (sum(records) - count(*))::BIGINT AS duplicates, count(*) AS trials, count(*) FILTER (is_review) AS reviews,
    (SELECT count(*) FROM store.doubts) AS pairs_to_review
FROM trials
