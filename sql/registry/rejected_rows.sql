-- Each row that was left out, once, however often its table was read.
SELECT parse_filename(file_path) AS file, line, bool_and(error_type = 'TOO MANY COLUMNS') AS is_too_long,
    min(error_message) AS cause, nullif(regexp_extract(min(csv_line), 'NCT\d{8}'), '') AS nct_id
FROM reject_errors JOIN reject_scans USING (scan_id, file_id)
GROUP BY ALL ORDER BY is_too_long, file, line
