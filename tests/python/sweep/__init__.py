"""Calls the scientific libraries' public functions here and natively, and compares the results."""
