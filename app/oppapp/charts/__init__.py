"""Charts as plain data, and that data as Bokeh figures, HoloViews objects and HTML."""
