SELECT id, name FROM regions;
