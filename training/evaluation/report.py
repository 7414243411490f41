"""The figures as Markdown tables, and the pictures side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mtvton_core.images import read_picture

from ..sheets import write_sheet
from .cases import Case
from .results import Results

_SHEET_ROWS = 12


@dataclass
class Scores:
    """One setting's. A metric that was not measured has None for every method."""

    cases: int
    figures: dict[str, dict[str, float | None]]
    """By method, then by metric."""
    refused: dict[str, dict[str, str]]
    """By method, then by case: the reason."""


@dataclass
class Report:
    settings: dict[str, Scores] = field(default_factory=dict)
    not_measured: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """The pairs whose worn garment could not be hidden, with the reasons."""

    def markdown(self) -> str:
        lines = []
        for setting, scores in self.settings.items():
            methods = scores.figures.values()
            rows = [
                [f"{setting.capitalize()}, {scores.cases} cases", *scores.figures],
                ["---"] * (len(methods) + 1),
                *([k, *(_cell(m[k]) for m in methods)] for k in next(iter(methods))),
                ["Refused", *(str(len(scores.refused[method])) for method in scores.figures)],
            ]
            lines += [*(f"| {' | '.join(row)} |" for row in rows), ""]
        lines += [f"{name} was not measured: {why}." for name, why in self.not_measured.items()]
        lines += [f"Left out of the paired cases, {k}: {why}" for k, why in self.left_out.items()]
        return "\n".join(lines).strip() + "\n"


def _cell(figure: float | None) -> str:
    return "not measured" if figure is None else f"{figure:.4f}"


def write_comparison(cases: Sequence[Case], methods: Mapping[str, Results], path: Path) -> None:
    rows = [
        [case.garment, case.person, *(results.files[n] for results in methods.values()), case.real]
        for n, case in enumerate(cases[:_SHEET_ROWS])
    ]
    pictures = [[read_picture(file).flattened() for file in row] for row in rows]
    write_sheet(pictures, path, (240, 320), ["garment", "input", *methods, "real photo"])
