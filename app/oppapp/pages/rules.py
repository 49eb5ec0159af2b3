"""What the rules say, how they evolved, and how they answer."""

from oppapp.pages.page import ViewsPage


class RulesPage(ViewsPage):
    views = ("rules", "events", "lineage", "story", "inference")
    widths = (17, 7, 10, 14, 24)
