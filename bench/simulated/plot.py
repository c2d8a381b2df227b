#!/usr/bin/env python3
"""Draws the table that run.sh prints: plot.py < results.csv > plot.svg"""

import csv
import math
import sys

PATTERNS = {
    "fine": "Fine mesh: 26 peers",
    "coarse": "Coarse grid: up to 256 peers",
    "planar": "Planar average",
}
COLOURS = {"pairwise": "#555555", "crystal": "#0072b2", "node": "#d55e00"}
WIDTH, HEIGHT, LEFT, TOP, GAP = 230, 230, 60, 75, 45


def text(x, y, words, anchor="middle", extra=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{words}</text>'


def log_scale(low, high, start, length):
    return lambda value: start + length * math.log(value / low) / (math.log(high / low) or 1)


def round_ticks(values):
    """1, 2, 5, 10, ..., from just below the values to just above."""
    ladder = [digit * 10.0**power for power in range(-2, 9) for digit in (1, 2, 5)]
    low = max(step for step in ladder if step <= min(values))
    high = min(step for step in ladder if step > max(values))
    return [step for step in ladder if low <= step <= high]


def panel(left, title, points, rank_ticks, time_ticks):
    """`points` are (route, ranks, microseconds)."""
    x = log_scale(rank_ticks[0], rank_ticks[-1], left + 12, WIDTH - 24)
    y = log_scale(time_ticks[0], time_ticks[-1], TOP + HEIGHT, -HEIGHT)
    yield text(left + WIDTH / 2, TOP - 12, title, extra='font-weight="bold"')
    for tick in time_ticks:
        yield f'<path d="M{left} {y(tick):.1f}h{WIDTH}" stroke="#dddddd"/>'
        yield text(left - 5, y(tick) + 4, f"{tick:g}", "end")
    for tick in rank_ticks:
        yield text(x(tick), TOP + HEIGHT + 17, tick)
    yield text(left + WIDTH / 2, TOP + HEIGHT + 36, "ranks")
    for route, colour in COLOURS.items():
        line = sorted((x(ranks), y(time)) for name, ranks, time in points if name == route)
        corners = " ".join(f"{px:.1f},{py:.1f}" for px, py in line)
        yield f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for px, py in line:
            yield f'<circle cx="{px:.1f}" cy="{py:.1f}" r="3" fill="{colour}"/>'


def draw(rows):
    rank_ticks = sorted({int(row["ranks"]) for row in rows})
    time_ticks = round_ticks([float(row["microseconds"]) for row in rows])
    width, height = LEFT + 3 * WIDTH + 2 * GAP + 15, TOP + HEIGHT + 48
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
           f'width="{width}" font-family="sans-serif" font-size="12">')
    yield f'<rect width="{width}" height="{height}" fill="white"/>'
    yield text(LEFT, 26, "Simulated time of one sum (SimGrid, fat tree, 8 ranks a node)", "start",
               'font-size="15"')
    yield text(-TOP - HEIGHT / 2, 18, "simulated microseconds", extra='transform="rotate(-90)"')
    for k, (route, colour) in enumerate(COLOURS.items()):
        left = width - 265 + 92 * k
        yield f'<path d="M{left} 22h18" stroke="{colour}" stroke-width="3"/>'
        yield text(left + 23, 26, route, "start")
    for k, (pattern, title) in enumerate(PATTERNS.items()):
        points = [(row["route"], int(row["ranks"]), float(row["microseconds"]))
                  for row in rows if row["pattern"] == pattern]
        yield from panel(LEFT + k * (WIDTH + GAP), title, points, rank_ticks, time_ticks)
    yield "</svg>"


def main():
    rows = [row for row in csv.DictReader(sys.stdin) if int(row["ranks"]) > 1]
    if not rows or any(row["verified"] != "yes" for row in rows):
        sys.exit("plot.py: needs verified rows from run.sh, on more than one rank")
    print("\n".join(draw(rows)))


if __name__ == "__main__":
    main()
