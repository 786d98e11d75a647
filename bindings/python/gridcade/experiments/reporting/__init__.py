"""Reads finished runs and CSV files, and makes tables and figures of them."""
