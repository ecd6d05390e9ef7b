DELETE FROM edits WHERE number IN (
    SELECT number FROM edits GROUP BY number QUALIFY sum(count(*)) OVER (ORDER BY number DESC) > ?
)
