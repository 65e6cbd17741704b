"""The one reader of cells: separators, titles, headers, and what a cell's text can mean."""
