"""Decision Model and Notation: decision tables in XML."""
