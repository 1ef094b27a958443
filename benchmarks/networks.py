"""The paper's comparison of three networks. `python -m benchmarks.networks` draws its pictures."""

from functools import partial

import numpy as np
from scipy.spatial import KDTree

from benchmarks.harness import ROOT, seconds, table
from shapegas import growing_neural_gas
from shapegas.gas.fixed import SIGNALS, kohonen_map, neural_gas, ring_lattice, sheet_lattice
from shapegas.gas.network import Network
from shapegas.gas.ring import ring_order, wrong_edges
from shapegas.geometry.curves import centre_and_radius, resample
from shapegas.landmarking.literature.common.region import filled
from shapegas.report.palette import BLUE, RED, WASH
from shapegas.synthetic import hands

HANDS = 12  # as in the paper
NEURONS = {"contour": 144, "region": 400}


def points_of(outline, space, count=8000):
    return resample(outline, count) if space == "contour" else filled(outline, count)


def networks(points, space):
    """Each takes `until`, the share of its learning to do. All get the same number of signals."""
    neurons = NEURONS[space]
    lattice = ring_lattice(neurons) if space == "contour" else sheet_lattice(points, neurons)
    return {
        "Growing Neural Gas": lambda until=1: growing_neural_gas(
            points, max(2, round(until * neurons)), insert_every=SIGNALS
        ),
        "Neural Gas": partial(neural_gas, points, neurons),
        "Kohonen map": partial(kohonen_map, points, lattice),
    }


def measures(network, points):
    """Topographic error, false edges, and the RMS distance from a point to its winner."""
    distances, nearest = KDTree(network.positions).query(points, k=2)
    pairs, edges = (np.sort(ends, axis=1) @ [10**6, 1] for ends in (nearest, network.edges))
    torn, false = ~np.isin(pairs, edges), ~np.isin(edges, pairs)
    return torn.mean(), false.mean(), np.sqrt(np.mean(distances[:, 0] ** 2))


def run():
    outlines, rows = [hand.outline for hand in hands(HANDS)], []
    for space in NEURONS:
        figures = {}
        for outline in outlines:
            unseen, radius = points_of(outline, space, 50_001), centre_and_radius(outline)[1]
            for name, train in networks(points_of(outline, space), space).items():
                torn, false, gap = measures(train(), unseen)
                row = [100 * torn, 100 * false, 100 * gap / radius, 1000 * seconds(train)]
                figures.setdefault(name, []).append(row)
        rows += [[space, name, *np.mean(found, axis=0).tolist()] for name, found in figures.items()]
    table(["input", "network", "topographic error %", "false edges %", "gap %", "ms"], rows)


def draw(panels, columns, name):
    """`panels` are (title, outline, network, which edges are red)."""
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    rows, side = len(panels) // columns, min(3.6, 9 / columns)
    figure = Figure((side * columns, side * rows), layout="constrained")
    for axes, (title, outline, network, red) in zip(figure.subplots(rows, columns).flat, panels):
        axes.fill(*outline.T, color=WASH)
        lines = network.positions[network.edges]
        axes.add_collection(LineCollection(lines[~red], colors=BLUE, linewidths=0.6))
        axes.add_collection(LineCollection(lines[red], colors=RED, linewidths=1.6))
        axes.plot(*network.positions.T, ".", color=BLUE, markersize=2)
        axes.set_title(title, fontsize=9)
        axes.set_aspect(1)
        axes.invert_yaxis()
        axes.set_axis_off()
    figure.savefig(ROOT / "docs" / "pictures" / name, dpi=100)


def draw_adaptation():
    outline, panels = hands(1)[0].outline, []
    spaces = {space: networks(points_of(outline, space), space) for space in NEURONS}
    stages = [("region", 0.05), ("region", 0.3), ("region", 1), ("contour", 1)]
    for name in spaces["region"]:
        for space, until in stages:
            network = spaces[space][name](until=until)
            title = f"{name}, " + (f"{until:.0%}" if space == "region" else space)
            panels.append((title, outline, network, np.zeros(len(network.edges), bool)))
    draw(panels, len(stages), "networks.png")


def draw_repair():
    outline = hands(1, spread=0.1)[0].outline
    grown = growing_neural_gas(resample(outline, 4000))
    order, wrong = ring_order(grown, outline), wrong_edges(grown, outline)
    ring = Network(grown.positions, np.c_[order, np.roll(order, -1)])
    before = (f"As grown: {wrong.sum()} wrong edges", outline, grown, wrong)
    draw([before, ("Repaired", outline, ring, np.zeros(len(order), bool))], 2, "repair.png")


if __name__ == "__main__":
    draw_adaptation()
    draw_repair()
