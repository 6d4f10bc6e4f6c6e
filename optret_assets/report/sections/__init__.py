"""The report's sections. Each `section` turns the evidence into exhibits."""
