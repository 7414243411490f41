"""Dress, score and report."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from PIL import Image
from tqdm import tqdm

from mtvton_core.errors import TryOnError
from mtvton_core.images import read_picture, write_picture
from mtvton_core.models import Models
from mtvton_core.tensors import to_batch

from ..data.corpus import Corpus
from ..text import write_table, write_text
from .cases import SETTINGS, Case, cases_of, chosen_names, without_garment
from .metrics import METRICS, NEED_THE_REAL_PHOTO, Scorer, device_of, load_scorer
from .report import Report, Scores, write_comparison
from .results import OURS, Results, our_results, read_result, their_results

_INPUTS, _OURS = "inputs", "ours"


@dataclass(frozen=True)
class Plan:
    """What to score. By default, the paper's Table 2 on the held-out pairs."""

    settings: Sequence[str] = SETTINGS
    refinements: Sequence[str] = tuple(OURS)
    others: Mapping[str, Path] = field(default_factory=dict)
    metrics: Sequence[str] = tuple(METRICS)
    everything: bool = False
    limit: int | None = None

    def folder(self, method: str, setting: str) -> Path:
        """Another method's results. With one setting they need no subfolder."""
        folder = self.others[method]
        if (folder / setting).is_dir():
            return folder / setting
        if folder.is_dir() and len(self.settings) > 1:
            raise TryOnError(
                f"{folder} has no folder called {setting}; put the results in folders paired and "
                "unpaired, or say with --settings which they are."
            )
        return folder

    def check(self, out: Path) -> None:
        if not self.refinements and not self.others:
            raise TryOnError("There is nothing to score; give --refinements or --results.")
        for method, folder in self.others.items():
            if method in OURS.values():
                raise TryOnError(f"{method} is the name of one of our columns; choose another.")
            if any(
                folder.resolve().is_relative_to(out.resolve() / own) for own in (_INPUTS, _OURS)
            ):
                raise TryOnError(f"{folder} would be written over; choose another --out.")


def _scorers(plan: Plan, models: Models, report: Report) -> dict[str, Scorer | None]:
    scorers: dict[str, Scorer | None] = dict.fromkeys(plan.metrics)
    for name in scorers:
        try:
            scorers[name] = load_scorer(name, models)
        except TryOnError as error:
            report.not_measured[name] = str(error)
    return scorers


@torch.no_grad()
def _score(
    cases: Sequence[Case],
    methods: Mapping[str, Results],
    scorers: Mapping[str, Scorer | None],
    device: torch.device,
) -> Scores:
    working = {name: scorer for name, scorer in scorers.items() if scorer}
    for n, case in enumerate(tqdm(cases, "Scoring", mininterval=5)):
        real = read_picture(case.real).rgb
        results = {
            method: to_batch([read_result(found.files[n], real)]).to(device)
            for method, found in methods.items()
        }
        for scorer in working.values():
            scorer.add(to_batch([real]).to(device), results)
    figures = {name: scorer.take() for name, scorer in working.items()}
    return Scores(
        len(cases),
        {method: {k: figures.get(k, {}).get(method) for k in scorers} for method in methods},
        {method: found.refused for method, found in methods.items()},
    )


def _given(
    models: Models, corpus: Corpus, plan: Plan, setting: str, out: Path, report: Report
) -> list[Case]:
    """The setting's cases, with what any method is to be given written out and listed."""
    names = chosen_names(corpus, plan.everything, plan.limit)
    cases = cases_of(corpus, names, setting, out / _INPUTS)
    if setting == "paired":
        for case in tqdm(cases, "Hiding the worn garments", mininterval=5):
            try:
                photo = without_garment(models, corpus, case.name)
            except TryOnError as error:
                report.left_out[case.name] = str(error)
            else:
                write_picture(Image.fromarray(photo), case.person)
        cases = [case for case in cases if case.name not in report.left_out]
    if len(cases) < 2:
        raise TryOnError(
            f"There are {len(cases)} {setting} cases, and at least 2 are needed; give more pairs "
            "of one category, or add --all if none of the folder's pairs were trained on."
        )
    rows = [(c.name, c.category, c.person.resolve(), c.garment.resolve()) for c in cases]
    write_table(out / f"{setting}.csv", ("name", "category", "person", "garment"), rows)
    return cases


def evaluate(corpus: Corpus, models: Models, plan: Plan, out: Path) -> Report:
    plan.check(out)
    report = Report()
    cases = {s: _given(models, corpus, plan, s, out, report) for s in plan.settings}
    theirs = {
        setting: {name: their_results(plan.folder(name, setting), some) for name in plan.others}
        for setting, some in cases.items()
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Metric `InceptionScore` will save|std\\(\\): degrees")
        scorers = _scorers(plan, models, report)
        for setting, some in cases.items():
            methods = theirs[setting] | our_results(
                models, some, plan.refinements, out / _OURS, setting
            )
            unsuited = () if setting == "paired" else NEED_THE_REAL_PHOTO
            suited = {name: scorer for name, scorer in scorers.items() if name not in unsuited}
            report.settings[setting] = _score(some, methods, suited, device_of(models))
            write_comparison(some, methods, out / f"{setting}.png")
    write_text(out / "scores.json", json.dumps(asdict(report), indent=1) + "\n")
    write_text(out / "scores.md", report.markdown())
    return report
