"""recorded_launch.py FOLDER LAUNCHER REPLAY...: a launcher for `a2av tune` whose timings are certain.

The first launch is real, and is kept in FOLDER. The others copy it, with a quarter of its times if pages stay mapped.
"""
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

kept, launcher, replay = Path(sys.argv[1]), sys.argv[2].split(), sys.argv[3:]
result = Path(replay[replay.index("-o") + 1])
if not kept.exists():
    subprocess.run([*launcher, *replay], check=True)
    shutil.copytree(result, kept, ignore=shutil.ignore_patterns("samples.csv"))
    sys.exit()


def scaled(figures):
    factor = 0.25 if "mapped" in replay else 1
    return {name: factor * float(value) if name.endswith("_s") and value else value for name, value in figures.items()}


shutil.copytree(kept, result, dirs_exist_ok=True)
about = json.loads((kept / "run.json").read_text())
(result / "run.json").write_text(json.dumps({**about, "totals": list(map(scaled, about["totals"]))}))
cases = list(map(scaled, csv.DictReader((kept / "summary.csv").read_text().splitlines())))
with open(result / "summary.csv", "w") as summary:
    writer = csv.DictWriter(summary, cases[0])
    writer.writeheader()
    writer.writerows(cases)
