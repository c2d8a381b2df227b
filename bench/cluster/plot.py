#!/usr/bin/env python3
"""Plots the weak and strong scaling that scaling.sh measured."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Curve = dict[int, float]  # Microseconds by rank count.


def read_study(folder: Path, study: str) -> dict[str, Curve]:
    """A curve for each route that was asked for, and one for the floor."""
    curves: dict[str, Curve] = defaultdict(dict)
    floor: Curve = {}
    for path in sorted(folder.glob(f"{study}-*-*.json")):
        try:
            run = json.loads(path.read_text())
            if not run["verified"]:
                raise ValueError("the sum was not verified")
            curves[path.stem.split("-")[1]][run["ranks"]] = 1e6 * run["apply_seconds"]
            floor[run["ranks"]] = 1e6 * run["floor_seconds"]
        except (KeyError, TypeError, ValueError) as error:
            print(f"{path}: left out: {error}", file=sys.stderr)
    return {**curves, "floor": floor} if floor else {}


def draw(axes: Axes, study: str, curves: dict[str, Curve]) -> None:
    for name, curve in curves.items():
        ranks = sorted(curve)
        style = "k--" if name == "floor" else "o-"
        axes.loglog(ranks, [curve[count] for count in ranks], style, label=name)
    counts = sorted(curves["floor"])
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.set_xticks([], minor=True)
    axes.set(title=f"{study.capitalize()} scaling", xlabel="ranks", ylabel="one sum (µs)")
    axes.grid(alpha=0.3)
    axes.legend()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where scaling.sh left its results")
    parser.add_argument("-o", "--output", type=Path, help="default: FOLDER/scaling.png")
    arguments = parser.parse_args()

    studies = {study: read_study(arguments.folder, study) for study in ("weak", "strong")}
    studies = {study: curves for study, curves in studies.items() if curves}
    if not studies:
        sys.exit(f"{arguments.folder}: no results of scaling.sh")

    figure = Figure(figsize=(5 * len(studies), 4), layout="constrained")
    for column, (study, curves) in enumerate(studies.items(), 1):
        draw(figure.add_subplot(1, len(studies), column), study, curves)
    output = arguments.output or arguments.folder / "scaling.png"
    figure.savefig(output, dpi=150)
    print(output)


if __name__ == "__main__":
    main()
