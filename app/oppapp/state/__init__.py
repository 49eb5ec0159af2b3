"""One visitor's settings, links, lessons and player. No widgets."""
