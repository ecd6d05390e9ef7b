-- Open studies that name the list's institution as a site, and that no row is or may be
FROM missing_trials WHERE record_in_review IS NULL
