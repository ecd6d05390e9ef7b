-- Open studies that name the list's institution as a site, and that no row links to
FROM missing_trials
