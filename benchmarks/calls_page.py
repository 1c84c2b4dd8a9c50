"""The page of ``predict --report``: the time to write it, and to open, search and sort it in Chromium.

    python benchmarks/calls_page.py [PROTEINS...]

The proteins are made up, each with a name and three reasons for each of its one or two locations. Every
opening is in a new browser. Times in the browser are wall times by its own clock, up to the finished layout.
"""

import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import print_header, print_row, time_call

from pmpsl_meka.core.calls import Call, Calls
from pmpsl_meka.report.calls import write_calls_report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import probe

PLACES = ("Cytoplasm", "Nucleus", "Cell membrane", "Extracellular", "Mitochondrion", "Golgi", "Lysosome")
PROBE = """<!DOCTYPE html><pre id="found"></pre><iframe src="page.html" width="WIDTH" height="900" onload="
  const page = this.contentDocument, search = page.querySelector('[name=search]');
  const now = () => (page.body.offsetHeight, this.contentWindow.performance.now() / 1000), times = [now()];
  const time = action => { const start = now(); action(); times.push(now() - start); };
  time(() => { search.value = 'protein 12'; search.dispatchEvent(new Event('input', { bubbles: true })); });
  time(() => page.querySelector('[data-sort=id]').click());
  if (page.querySelector('#calls td')) document.getElementById('found').textContent = JSON.stringify(times);
"></iframe>"""


def made_up(count: int) -> Calls:
    chance = random.Random(0)
    terms = [f"regulation of some cellular process {number} (GO:{number:07})" for number in range(5000)]
    calls = []
    for number in chance.sample(range(count), count):
        places = tuple(chance.sample(PLACES, chance.choice((1, 1, 2))))
        scores = {name: round(chance.random(), 3) for name in PLACES}
        call = Call(f"gene{number}.t1", places, scores, {name: chance.sample(terms, 3) for name in places})
        call.name, call.evidence = f"Putative uncharacterized protein {number}", "go,sequence"
        call.call_confidence = scores[places[0]]
        calls.append(call)
    return Calls(PLACES, calls)


if __name__ == "__main__":
    print_header("proteins", "width", "MB", "write, s", "open, s", "first search, s", "sort by id, s")
    for count in map(int, sys.argv[1:] or ["20000"]):
        for width in (1200, 360):
            with tempfile.TemporaryDirectory() as folder:
                page = Path(folder, "page.html")
                writing = time_call(partial(write_calls_report, page, made_up(count), {}))
                times = probe(page.parent, PROBE.replace("WIDTH", str(width)))
                print_row(f"{count:,}", width, page.stat().st_size / 1e6, writing, *map(float, times))
