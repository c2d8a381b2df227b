#!/usr/bin/env python3
"""Draws the plots in docs/images from the output of seam-bench that is kept in bench/results.

results/gpu/peers holds reports of `seam-bench local --json`, and results/host those of
`seam-bench peers --json`. Rows follow the order of the files' names.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BENCH = Path(__file__).resolve().parent
SEAM_COLOUR = "#0b63b6"
PEER_COLOURS = ["#4d4d4d", "#929292", "#cfcfcf"]
HOST_LIBRARIES = {"seam": "Seam", "gslib": "gslib", "petsc": "PetscSF"}
HOST_LAYOUTS = {
    "scalar": "Scalar",
    "interleaved": "3 components, interleaved",
    "separate": "3 components, separate",
}
HOST_ORDER = 7

Report = dict[str, Any]
# Time over the floor, by input and then by contender. Seam comes first.
Rows = dict[str, dict[str, float]]


def read_reports(folder: Path) -> list[Report]:
    reports = []
    for path in sorted(folder.glob("*.json")):
        report = json.loads(path.read_text(encoding="utf-8"))
        if not report["verified"]:
            sys.exit(f"{path} holds a wrong result")
        reports.append(report)
    return reports


def mesh_name(spec: str) -> str:
    if not spec.startswith("box:"):
        return Path(spec).stem
    extents = spec.removeprefix("box:").split("x")
    is_cube = len(extents) != 2 and len(set(extents)) == 1
    return f"box {extents[0]}³" if is_cube else "box " + "×".join(extents)


def gpu_label(case: Report) -> str:
    notes = {
        "float": case["type"] == "float32",
        case["type"]: case["type"].startswith("int"),
        f"{case['components']} {case['layout']}": case["components"] > 1,
        "shuffled": case["shuffled"],
        "random ids": case["random_ids"],
        "average": case["average"],
        "mask": case["masked_points"] > 0,
    }
    details = [f"order {case['order']}", *(note for note, holds in notes.items() if holds)]
    return f"{mesh_name(case['mesh'])}\n{', '.join(details)}"


def draw_bars(axes: Axes, rows: Rows) -> None:
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    height = 0.84 / len(names)
    for k, (name, colour) in enumerate(zip(names, [SEAM_COLOUR, *PEER_COLOURS])):
        present = {y: row[name] for y, row in enumerate(rows.values()) if name in row}
        centres = [y + (k - (len(names) - 1) / 2) * height for y in present]
        bars = axes.barh(centres, list(present.values()), height, color=colour, label=name)
        axes.bar_label(bars, fmt="%.2f", padding=2, size=7, weight="normal" if k else "bold")
    axes.axvline(1, color="#c2410c", linewidth=0.8, linestyle="--")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.margins(x=0.14)
    axes.tick_params(axis="y", length=0)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)


def gpu_figure(reports: list[Report]) -> Figure:
    rows: Rows = {}
    for case in (case for report in reports for case in report["cases"]):
        peers = {
            f"{name} (our rendition)" if scheme["rendition"] else name: scheme["over_floor"]
            for name, scheme in case["schemes"].items()
            if not name.startswith("Seam")
        }
        rows[gpu_label(case)] = {"Seam": case["schemes"]["Seam"]["over_floor"], **peers}
    figure = Figure(figsize=(7, 0.9 + 0.56 * len(rows)), layout="constrained")
    axes = figure.subplots()
    draw_bars(axes, rows)
    axes.set_title(f"Gather-scatter on one {reports[0]['device']}", loc="left")
    axes.set_xlabel("Time over one read and write of the field (lower is better)")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def host_rows(reports: list[Report], layout: str) -> Rows:
    rows: Rows = {}
    for report in reports:
        for case in (case for case in report["cases"] if case["order"] == HOST_ORDER):
            ranks = f"{report['ranks']} rank{'s' if report['ranks'] > 1 else ''}"
            row = rows.setdefault(f"{mesh_name(case['mesh'])}, {ranks}", {})
            for entry in case["contenders"]:
                name = HOST_LIBRARIES[entry["library"]]
                ratio = entry["apply_seconds"][layout] / case["floor_seconds"][layout]
                # A peer gets its best method; Seam gets its default, which is listed first.
                best = row.setdefault(name, ratio)
                row[name] = best if name == "Seam" else min(best, ratio)
    return rows


def host_figure(reports: list[Report]) -> Figure:
    tables = {title: host_rows(reports, layout) for layout, title in HOST_LAYOUTS.items()}
    figure = Figure(figsize=(9, 1 + 0.44 * len(tables["Scalar"])), layout="constrained")
    panels = figure.subplots(1, len(tables), sharey=True)
    for axes, (title, rows) in zip(panels, tables.items()):
        draw_bars(axes, rows)
        axes.set_title(title, loc="left", size=9)
    panels[-1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(f"Order {HOST_ORDER}, double, on {reports[0]['processor']}", size=10)
    figure.supxlabel("Time over one read and write of the field (lower is better)", size=9)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=BENCH / "results")
    parser.add_argument("--output", type=Path, default=BENCH.parent / "docs" / "images")
    parser.add_argument("--format", choices=["svg", "png"], default="svg")
    arguments = parser.parse_args()

    # Text stays text, and the same data always gives the same file.
    matplotlib.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "seam"})
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, folder, draw in (("gpu", "gpu/peers", gpu_figure), ("host", "host", host_figure)):
        reports = read_reports(arguments.results / folder)
        if not reports:
            print(f"no reports in {arguments.results / folder}", file=sys.stderr)
            continue
        path = arguments.output / f"{name}.{arguments.format}"
        draw(reports).savefig(path, facecolor="white", metadata={"Date": None})
        print(path)


if __name__ == "__main__":
    main()
