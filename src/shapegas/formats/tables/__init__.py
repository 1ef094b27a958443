"""CSV files and workbooks: of coordinates, of groups, and of names."""
