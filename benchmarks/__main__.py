"""`python -m benchmarks [part ...]`."""

import os
import platform
import sys
import time
from importlib import import_module

PARTS = (
    *("accuracy", "messy", "surfaces", "intervals", "targets", "streams", "optimiser"),
    *("speed", "scaling", "reading", "features", "interfaces", "dashboard", "classroom", "endurance"),
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"Unknown part {unknown.pop()!r}; choose among {', '.join(PARTS)}.")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores")
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}", flush=True)
        start = time.monotonic()
        import_module(f"benchmarks.{part}").main()
        print(f"\nThis part took {time.monotonic() - start:.0f} s.", flush=True)
