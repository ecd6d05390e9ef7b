CREATE TEMP MACRO spliced(title, other, copy) AS CASE
    WHEN copy = 0 OR title IS NULL THEN title
    ELSE array_to_string(
        string_split(title, ' ')[: len(string_split(title, ' ')) // 2]
            || string_split(other, ' ')[len(string_split(other, ' ')) // 2 + 1 :], ' ')
END
