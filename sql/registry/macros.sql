-- AACT writes a line break as ~, keeps Markdown's escapes (\~ is a real tilde) and drops quotation marks.
-- A macro's argument is worked out anew wherever it is used, so each CASE tests the plain text.
CREATE TEMP MACRO bare(text) AS nullif(text.replace(chr(13), '').replace('"', '').trim(e' \n'), '');
CREATE TEMP MACRO tidy(text) AS bare(regexp_replace(text, '\\([[:punct:]])', '\1', 'g'));
CREATE TEMP MACRO unwrapped(text) AS regexp_replace(text, '\s*\n\s*', ' ', 'g');
CREATE TEMP MACRO prose(text) AS CASE
    WHEN contains(text, '\') THEN tidy(text.replace('\~', chr(1)).replace('~', chr(10)).replace(chr(1), '~'))
    -- Trimming is slow, and few texts need it.
    WHEN regexp_matches(text, '[\r"]') OR regexp_matches(text, '^([ ~\n]|$)') OR regexp_matches(text, '[ ~\n]$')
        THEN bare(text.replace('~', chr(10)))
    ELSE text.replace('~', chr(10))
END;
CREATE TEMP MACRO is_plain(text) AS NOT regexp_matches(text, '[\\\n\r"~]|^ | $|^$');
CREATE TEMP MACRO paragraph(text) AS CASE WHEN is_plain(text) THEN text ELSE unwrapped(prose(text)) END;
-- Titles, names and time frames are typed on one line and are no Markdown, so their tildes are real: "6~35 Months".
CREATE TEMP MACRO line(text) AS CASE WHEN is_plain(text) THEN text ELSE unwrapped(tidy(text)) END;
-- "Active, not recruiting" in 2021 is ACTIVE_NOT_RECRUITING today.
CREATE TEMP MACRO constant(text) AS nullif(regexp_replace(upper(text), '[^A-Z0-9]+', '_', 'g').trim('_'), '');
CREATE TEMP MACRO members(items) AS list_sort(list_distinct(items));
CREATE TEMP MACRO years(age) AS round(try_cast(split_part(age, ' ', 1) AS DOUBLE)
    / MAP {'ye': 1, 'mo': 12, 'we': 52, 'da': 365, 'ho': 8760, 'mi': 525600}[lower(split_part(age, ' ', 2)[:2])], 3);
