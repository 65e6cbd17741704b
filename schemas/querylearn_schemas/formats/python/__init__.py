"""Generated Python."""
