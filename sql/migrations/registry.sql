ALTER TABLE studies ADD COLUMN IF NOT EXISTS completion_date DATE;
ALTER TABLE studies ADD COLUMN IF NOT EXISTS registered_on DATE;
ALTER TABLE studies ADD COLUMN IF NOT EXISTS arms VARCHAR[] DEFAULT [];
ALTER TABLE studies ADD COLUMN IF NOT EXISTS site_investigators STRUCT(site VARCHAR, name VARCHAR)[] DEFAULT [];
ALTER TABLE studies ADD COLUMN IF NOT EXISTS sex VARCHAR;
ALTER TABLE studies ADD COLUMN IF NOT EXISTS youngest_years DOUBLE;
ALTER TABLE studies ADD COLUMN IF NOT EXISTS oldest_years DOUBLE;
ALTER TABLE studies ADD COLUMN IF NOT EXISTS places STRUCT(name VARCHAR, city VARCHAR, status VARCHAR)[];
-- Formats 1 and 2 kept only each site's whole address, which then stands for its name.
UPDATE studies SET places = [{name: one, city: NULL, status: NULL} FOR one IN sites] WHERE places IS NULL;
