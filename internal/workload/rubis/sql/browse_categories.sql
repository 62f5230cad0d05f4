SELECT id, name FROM categories;
