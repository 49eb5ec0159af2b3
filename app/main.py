"""What `panel serve app` runs."""

from oppapp.pages.server import serve_visitor

serve_visitor()
