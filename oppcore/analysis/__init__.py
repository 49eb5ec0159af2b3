"""Errors against truth, runs, the history of their rules, and questions about one point."""
