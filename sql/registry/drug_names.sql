-- A brand name may point at a code name that points at the generic one.
SELECT a.name, coalesce(b.drug, a.drug) FROM synonyms a LEFT JOIN synonyms b ON b.name = a.drug
