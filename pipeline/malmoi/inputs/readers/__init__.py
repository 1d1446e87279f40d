"""One reader per file format. Each gives `Rows`: every value as a string, and the rows that it could not read."""
