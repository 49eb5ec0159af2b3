"""What `opposites-lab serve` runs: `app/main.py` is not part of the installed package."""

from oppapp.pages.server import serve_visitor

serve_visitor()
