"""Typed formulas: parsed against an allow-list, and never run as code."""
