-- What was learnt of each list's institution, and what each sign of it is worth
FROM institution
