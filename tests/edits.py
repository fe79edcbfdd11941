"""Copies of results with other figures, as another day or platform would have given them."""
import csv
import json
import shutil
from pathlib import Path

from harness import csv_file, json_file


def edit_times(path, change):
    """`change` gets a row and one of its times."""
    rows = csv_file(path)
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            writer.writerow({name: change(row, float(text)) if text and is_time(name) else text
                             for name, text in row.items()})


def scale_table(path, factor):
    edit_times(path, lambda _, seconds: seconds * factor)


def is_time(name):
    return name.endswith("_s") and "per_s" not in name


def edit_json(path, change):
    about = json_file(path)
    change(about)
    Path(path).write_text(json.dumps(about))


def scale_result(folder, factor, **facts):
    """Every time, in all its files."""
    def change(about):
        for total in about["totals"]:
            total.update({name: value * factor for name, value in total.items() if value and is_time(name)})
        about.update(facts)

    for name in ("summary", "samples", "ranks", "nodes"):
        scale_table(Path(folder, f"{name}.csv"), factor)
    edit_json(Path(folder, "run.json"), change)


def copy_result(source, folder, factor=1, **facts):
    shutil.copytree(source, folder)
    scale_result(folder, factor, **facts)


def copy_with_times(source, folder, times):
    """Of a sweep with one case at each point, which then takes exactly that long."""
    def change(about):
        for total, seconds in zip(about["totals"], times):
            total.update({name: seconds for name, value in total.items() if value and is_time(name)})

    shutil.copytree(source, folder)
    for name in ("summary.csv", "samples.csv"):
        edit_times(Path(folder, name), lambda row, _: times[int(row["case"])])
    edit_json(Path(folder, "run.json"), change)
