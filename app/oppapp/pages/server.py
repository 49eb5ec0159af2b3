"""What the server runs for each visitor."""

import gc
import posixpath
import sys
import warnings

import panel as pn
from threadpoolctl import threadpool_limits

from oppapp.pages.dashboard import Dashboard
from oppapp.state.links import read_link
from oppapp.widgets.connection import report_closed_socket

# The libraries' objects live as long as the server. Left in the collector's sight, they make each full
# collection stall every visitor for a fifth of a second.
gc.freeze()
gc.set_threshold(20_000)
# After each read or write of a socket the server waits this long for a busy worker thread, and a click takes a dozen.
sys.setswitchinterval(0.001)
# The matrices are small and the visitors many: BLAS threads would only fight them for the cores.
threadpool_limits(1)
# BokehJS describes a button in full on its first click, if the button came after the page did.
warnings.filterwarnings("ignore", "reference already known")


def serve_visitor() -> None:
    # Panel sets this when it serves the HTML. A session that the websocket creates, in another process or after the
    # first one expired, would otherwise load its style sheets from a CDN.
    pn.state.curdoc.template_variables["dist_url"] = posixpath.join(pn.state.rel_path or "", "static/extensions/panel/")
    report_closed_socket(pn.state.curdoc)
    arguments = pn.state.session_args.items()
    link, complaint = read_link({name: values[-1].decode(errors="replace") for name, values in arguments if values})
    Dashboard(link, complaint).page.servable()
