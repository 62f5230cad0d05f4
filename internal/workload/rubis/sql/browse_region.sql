\set region random(1, :regions)
SELECT name FROM regions WHERE id = :region;
SELECT id, name FROM categories;
