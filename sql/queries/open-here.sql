-- Linked trials that a patient can join here today, with who may join
FROM linked_trials WHERE is_open_here
