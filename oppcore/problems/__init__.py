"""Where samples come from: functions, formulas and files."""
