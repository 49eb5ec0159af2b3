"""The `opposites-lab` command. It exits with 0 on success, 1 on bad input, and 2 on bad usage."""

import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from oppapp.cli.options import make_parser
from oppcore.checks import without_python
from oppcore.files import abandon_output


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options, options_for_panel = parser.parse_known_args(arguments)
    if options_for_panel and options.command != "serve":
        parser.error(f"unrecognized arguments: {' '.join(options_for_panel)}")
    options.for_panel = options_for_panel
    try:
        # Imported only now, so that --help does not wait for pandas or Panel.
        resolve_name(f"oppapp.cli.{options.command}:run")(options)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        abandon_output()
    except (ValueError, OSError) as error:
        print(f"opposites-lab: {without_python(error)}", file=sys.stderr)
        abandon_output()
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
