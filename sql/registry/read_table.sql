-- The dialect is pinned: DuckDB's sniffer misses quoting that first appears after its sample.
FROM read_csv(
    {path}, columns = {columns}, delim = '|', quote = '"', escape = '"', header = true, auto_detect = false,
    max_line_size = 16000000, hive_partitioning = false, store_rejects = true
)
