"""Edge lists, CSV and matrices: rows of cells."""
