-- Where a linked row and its study disagree, unless a person has accepted that
FROM discrepancies
