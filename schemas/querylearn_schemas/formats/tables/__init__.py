"""Decision tables: rows of conditions with their outputs, and a hit policy that chooses among them."""
