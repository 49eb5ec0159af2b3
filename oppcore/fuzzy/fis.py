"""MATLAB's .fis format, which Octave's fuzzy-logic-toolkit also reads."""

import re
from collections.abc import Iterable, Sequence

from oppcore.checks import Array, Indices, spans


def sugeno_text(
    names: Sequence[str], ids: Indices, domain: Array, means: Array, widths: Array, levels: Array, linear: Array
) -> str:
    """A Sugeno system with Gaussian terms. ``linear`` is (r, d + 1, m): each rule's slopes and intercept."""
    (n_rules, n_inputs), n_outputs = means.shape, levels.shape[1]
    names = _identifiers(names)
    lines = ["[System]", "Name='opposites'", "Type='sugeno'", "Version=2.0"]
    lines += [f"NumInputs={n_inputs}", f"NumOutputs={n_outputs}", f"NumRules={n_rules}"]
    lines += [
        "AndMethod='prod'",
        "OrMethod='max'",
        "ImpMethod='prod'",
        "AggMethod='sum'",
        "DefuzzMethod='wtaver'",
    ]

    def add_variable(title: str, name: str, low: float, high: float, shape: str, parameters: Iterable) -> None:
        lines.extend(["", f"[{title}]", f"Name='{name}'", f"Range={_vector([low, high])}", f"NumMFs={n_rules}"])
        for number, (rule, values) in enumerate(zip(ids, parameters, strict=True), start=1):
            lines.append(f"MF{number}='R{rule}':'{shape}',{_vector(values)}")

    # Readers refuse inputs outside the range, and new points may lie a little beyond the samples.
    margin = spans(*domain) / 4
    for i in range(n_inputs):
        ends = domain[0, i] - margin[i], domain[1, i] + margin[i]
        add_variable(
            f"Input{i + 1}",
            names[i],
            *ends,
            "gaussmf",
            zip(widths[:, i], means[:, i], strict=True),
        )
    for j in range(n_outputs):
        low, high = levels[:, j].min(), levels[:, j].max()
        add_variable(
            f"Output{j + 1}", names[n_inputs + j], low, low + spans(low, high).item(), "linear", linear[..., j]
        )
    lines += ["", "[Rules]"]
    lines += [
        f"{' '.join([str(k)] * n_inputs)}, {' '.join([str(k)] * n_outputs)} (1) : 1" for k in range(1, n_rules + 1)
    ]
    return "\n".join(lines) + "\n"


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(repr(float(value)) for value in values)}]"


def _identifiers(names: Sequence[str]) -> list[str]:
    """The format has no quoting, so names keep only letters, digits and underscores, and stay distinct."""
    result: list[str] = []
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_") or "variable"
        while plain in result:
            plain += "_"
        result.append(plain)
    return result
