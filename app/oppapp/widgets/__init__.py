"""Widgets and panes. They show a `Lab` and pass the visitor's actions to it."""
