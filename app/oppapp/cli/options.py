"""The commands' options. Nothing slow is imported here, so that --help answers at once."""

import argparse
from importlib.metadata import version
from typing import Any

from oppcore.opposites.methods import METHODS
from oppcore.opposites.schemes import SCHEMES

_EXIT_CODES = "Exit codes: 0 done, 1 the input cannot be used (the message says why), 2 wrong usage."
# The fields of a dashboard's link that `figure` also takes as options. The link's own reader checks their values.
FIGURE_SETTINGS = {
    "function": "a built-in one, such as f4 or booth",
    "formula": "such as 'x*sin(x)'",
    "bounds": "of a formula, such as '0, 10'",
    "method": "how opposites are learned",
    "compare": "a second method, or none",
    "scheme": "what makes an output opposite",
    "clusters": "the most rules; 0 lets the learner choose",
    "degree": "of the default method's consequents: 0, 1, 2, ... or auto",
    "budget": "how many samples arrive in all",
    "first_batch": "how many are learned at once",
    "noise": "as a share of the range",
    "seed": "the same seed gives the same samples",
    "step": "how far into the stream (default: the end)",
    "x": "the point whose opposites are shown, such as 2.5 or --x=-1,3",
    "rule": "the number of a rule to emphasise",
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opposites-lab", description="See, teach and use type-II opposites.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=version("opposites-lab"))
    commands = parser.add_subparsers(dest="command", required=True)
    for add in (_add_serve, _add_find, _add_reproduce, _add_figure, _add_course, _add_homework):
        add(commands)
    return parser


def _add_serve(commands: Any) -> None:
    serve = commands.add_parser(
        "serve",
        help="serve the dashboard",
        description="Serve the dashboard at /. Any other option goes to `panel serve`, such as --show, --num-procs, "
        "--allow-websocket-origin and --basic-auth.",
    )
    serve.add_argument("--address", default="127.0.0.1", help="where to listen (default: this machine only)")
    serve.add_argument("--port", type=int, default=5006, help="default: 5006")


def _add_find(commands: Any) -> None:
    find = commands.add_parser(
        "find",
        help="write each row's opposite, or the least change that reaches a target, as CSV",
        description="Write the table again as CSV, with each row's opposite output and opposite inputs added, "
        "then the output predicted there, its 95% interval, and whether the target is reached. "
        "A row with a missing value keeps its place, and says what it lacks. Remarks go to standard error.",
        epilog=f"Example: opposites-lab find data.csv --output power --inputs wind > opposites.csv. {_EXIT_CODES}",
    )
    find.add_argument("file", help="CSV, TSV, whitespace columns, xlsx, xls or ods; - reads standard input")
    find.add_argument(
        "--output",
        required=True,
        action="append",
        metavar="COLUMN",
        help="the column that holds the output; repeat it for several",
    )
    find.add_argument(
        "--inputs",
        nargs="+",
        metavar="COLUMN",
        help="the input columns (default: all others, except text, row numbers and constants)",
    )
    for option, value, explanation in (
        ("--target", "VALUE", "what to reach in place of the opposite: a number or a column for each output"),
        ("--fixed", "COLUMN", "the inputs that stay as they are in each row"),
        ("--bounds", "COLUMN=LOW:HIGH", "limits for the answers' inputs (default: the range of the rows)"),
    ):
        find.add_argument(option, nargs="+", action="extend", default=[], metavar=value, help=explanation)
    find.add_argument("--to", metavar="FILE", help="write here, not to standard output")
    find.add_argument("--method", choices=METHODS, type=str.lower, default="inverse", help="default: inverse")
    find.add_argument("--scheme", default="T1", help=f"one of {', '.join(SCHEMES)} (default: T1)")
    find.add_argument(
        "--output-range",
        nargs=2,
        action="append",
        type=float,
        metavar=("LOW", "HIGH"),
        help="the minimum and maximum that the scheme uses, once per output (default: those of the output as learned)",
    )
    find.add_argument(
        "--discrete",
        nargs="*",
        metavar="COLUMN",
        help="the inputs that take only their observed values; name none to make all continuous (default: a guess)",
    )
    find.add_argument(
        "--degree", default="auto", help="of the default method's consequents: 0, 1, 2, ... (default: auto)"
    )
    find.add_argument("--keep-outliers", action="store_true", help="learn from outliers and missing-value codes too")
    find.add_argument("--delimiter", help="the separator, if it cannot be worked out")
    find.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    find.add_argument("--header", type=int, metavar="LINE", help="the header's line number, or 0 for none")
    find.add_argument("--sheet", help="a workbook's sheet, by name or number")
    _add_learning(find)


def _add_reproduce(commands: Any) -> None:
    reproduce = commands.add_parser(
        "reproduce",
        help="run the paper's experiments",
        description="Run the paper's three series.",
        epilog=_EXIT_CODES,
    )
    reproduce.add_argument("series", nargs="?", choices=("all", "table1", "evolving", "guesses"), default="all")
    reproduce.add_argument(
        "--methods",
        nargs="+",
        choices=METHODS,
        type=str.lower,
        default=list(METHODS),
        help="default: all; genfis3 is the paper's",
    )
    reproduce.add_argument(
        "--samples", type=int, nargs="+", default=[1000, 100], help="for Table I (default: 1000 100)"
    )
    reproduce.add_argument("--runs", type=int, help="default: the paper's 30, 3 and 5")
    reproduce.add_argument(
        "--unclipped",
        action="store_true",
        help="let Table I's opposites leave the bounds, as the paper's seem to",
    )
    reproduce.add_argument(
        "--jobs", type=int, default=-1, help="processes (default: one per core); the results are the same"
    )
    reproduce.add_argument("--to", metavar="FOLDER", help="also write each table there as CSV")
    reproduce.add_argument("--figures", choices=("svg", "pdf", "png"), help="and each series' chart, in this format")
    _add_learning(reproduce)


def _add_learning(command: argparse.ArgumentParser) -> None:
    command.add_argument("--clusters", type=int, help="the most rules (default: the learner chooses)")
    command.add_argument("--seed", type=int, default=0, help="default: 0")


def _add_figure(commands: Any) -> None:
    figure = commands.add_parser(
        "figure",
        help="save a chart, table or view as SVG, PDF or PNG",
        description="Save a chart, the rule table or a whole view. Settings left out are the dashboard's defaults.",
        epilog=f"Example: opposites-lab figure rules rules.svg --function f4 --clusters 6. {_EXIT_CODES}",
    )
    figure.add_argument("kind", help="such as type2, rules, rule-table, inference or lineage; a wrong one lists all")
    figure.add_argument("file", help="its name ends in .svg, .pdf or .png")
    figure.add_argument("--link", help="a dashboard's address, with any of its settings; options override them")
    source = figure.add_mutually_exclusive_group()
    source.add_argument("--model", metavar="FILE", help="draw a saved model")
    source.add_argument("--data", metavar="FILE", help="learn from a table")
    figure.add_argument("--output", metavar="COLUMN", help="the table's output")
    figure.add_argument("--inputs", nargs="+", metavar="COLUMN", help="the table's inputs (default: as for find)")
    for name, meaning in FIGURE_SETTINGS.items():
        figure.add_argument(f"--{name.replace('_', '-')}", help=meaning)


def _add_course(commands: Any) -> None:
    course = commands.add_parser(
        "course",
        help="write the course's notebooks to a folder",
        description="Write the notebooks, with their worked answers. No changed file is overwritten.",
        epilog=_EXIT_CODES,
    )
    course.add_argument("folder", nargs="?", default="opposites-course", help="default: opposites-course")


def _add_homework(commands: Any) -> None:
    homework = commands.add_parser(
        "homework",
        help="write the course without its worked answers, and a separate key",
        description="Write notebooks for the students, and in another folder the key: the notebooks with their "
        "worked answers, and answers.csv. No changed file is overwritten.",
        epilog=f"Example: opposites-lab homework week1 --students 1001 1002 1003. {_EXIT_CODES}",
    )
    homework.add_argument("folder", nargs="?", default="homework", help="for the students (default: homework)")
    homework.add_argument("--key", metavar="FOLDER", help="default: beside that folder, with -key added to its name")
    homework.add_argument("--seed", default="0", help="the number or name that the notebooks start with (default: 0)")
    homework.add_argument(
        "--students", nargs="+", default=[], metavar="SEED", help="the seeds for answers.csv (default: that of --seed)"
    )
