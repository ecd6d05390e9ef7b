-- Strict on purpose: a file that fails here goes through structural repair instead.
FROM read_csv(
    $path, columns = $columns, delim = $delimiter, quote = '"', escape = '"', new_line = '\n', header = false,
    auto_detect = false, strict_mode = true, max_line_size = 16000000, buffer_size = 32000000
)
