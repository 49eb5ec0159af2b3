"""What a visitor can take away: files, a replay, and Python that reproduces the screen."""
