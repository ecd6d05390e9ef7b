-- AACT writes a line break as ~, keeps Markdown's escapes (\~ is a real tilde) and drops quotation marks.
CREATE TEMP MACRO unescaped(text) AS CASE
    WHEN contains(text, '\') THEN regexp_replace(text, '\\([<>\[\]^&*_#~])', '\1', 'g') ELSE text
END;
CREATE TEMP MACRO tidy(text) AS nullif(unescaped(text).replace(chr(13), '').replace('"', '').trim(e' \n'), '');
CREATE TEMP MACRO prose(text) AS tidy(text.replace('\~', chr(1)).replace('~', chr(10)).replace(chr(1), '~'));
CREATE TEMP MACRO unwrapped(text) AS CASE
    WHEN contains(text, chr(10)) THEN regexp_replace(text, '\s*\n\s*', ' ', 'g') ELSE text
END;
CREATE TEMP MACRO paragraph(text) AS unwrapped(prose(text));
-- Titles, names and time frames are typed on one line and are no Markdown, so their tildes are real: "6~35 Months".
CREATE TEMP MACRO line(text) AS unwrapped(tidy(text));
-- "Active, not recruiting" in 2021 is ACTIVE_NOT_RECRUITING today.
CREATE TEMP MACRO constant(text) AS nullif(regexp_replace(upper(text), '[^A-Z0-9]+', '_', 'g').trim('_'), '');
CREATE TEMP MACRO members(items) AS list_sort(list_distinct(items));
CREATE TEMP MACRO years(age) AS round(try_cast(split_part(age, ' ', 1) AS DOUBLE)
    / MAP {'ye': 1, 'mo': 12, 'we': 52, 'da': 365, 'ho': 8760, 'mi': 525600}[lower(split_part(age, ' ', 2)[:2])], 3);
