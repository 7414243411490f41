"""The catalogue's contact sheet."""

from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from ..files import replacing
from .ledger import Ledger

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Try-on catalogue</title>
<style>
body { font: 15px system-ui, sans-serif; margin: 2em; color: #222 }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); gap: 1em }
figure { margin: 0; overflow-wrap: anywhere }
img { width: 100%; aspect-ratio: 3 / 4; object-fit: contain; background: #f4f4f4 }
li { color: #a11 }
</style>
<h1>Try-on catalogue</h1>"""


def write_page(ledger: Ledger) -> Path:
    """Every result so far, by person, after the pairs that failed and why."""
    outcomes = {
        job: ledger.outcome(job) for job in sorted(ledger.places, key=ledger.places.__getitem__)
    }
    done = [job for job, outcome in outcomes.items() if outcome == ""]
    lines = [_HEAD, f"<p>{len(done)} of {len(outcomes)} made.</p>", "<ul>"]
    for job, outcome in outcomes.items():
        if outcome:
            lines.append(
                f"<li>{escape(' + '.join(p.name for p in job.inputs))}: {escape(outcome)}</li>"
            )
    lines.append("</ul>")
    for person, jobs in groupby(done, lambda job: job.person):
        lines.append(f"<h2>{escape(person.name)}</h2><section>")
        for job in jobs:
            link = "/".join(
                quote(bytes(Path(p))) for p in ledger.places[job].relative_to(ledger.output).parts
            )
            name = escape(job.inputs[-1].name)
            picture = f'<a href="{link}"><img src="{link}" alt="{name}" loading="lazy"></a>'
            lines.append(f"<figure>{picture}<figcaption>{name}</figcaption></figure>")
        lines.append("</section>")
    page = ledger.output / "index.html"
    with replacing(page) as partial:
        partial.write_text("\n".join(lines), "utf-8", errors="replace")
    return page
