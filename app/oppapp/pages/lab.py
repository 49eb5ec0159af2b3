"""The first screen: four views of one run."""

from oppapp.pages.page import ViewsPage


class LabPage(ViewsPage):
    views = ("figure1", "pairs", "rules", "errors")
    widths = (12, 12, 17, 7)
