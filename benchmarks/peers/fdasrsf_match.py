"""fdasrsf's matching of closed curves of 100 points, each to the first.

Arguments: an .npz file of outlines, and the sides to try: 1, 2, or 0 for one that is not turned.
"""

import json
import sys
import time

import numpy as np
from fdasrsf import curve_functions as curves

POINTS, SEED_STEP = 100, 4  # it tries every fourth point as the start


def ring(points):
    """Anticlockwise, and back to its start."""
    z = points @ [1, 1j]
    z = z if (z.conj() * np.roll(z, -1)).imag.sum() > 0 else z[::-1]
    return np.append(z, z[0])


def at(z, shares):
    lengths = np.append(0, np.cumsum(abs(np.diff(z))))
    return np.interp(shares * lengths[-1], lengths, z)


def velocity(z):
    even = at(z, np.linspace(0, 1, POINTS))
    return curves.curve_to_q(np.array([even.real, even.imag]), mode="C")[0]


def matched(z, mirrored):
    z = z[::-1] if mirrored else z
    q, start = velocity(z.conj() if mirrored else z), time.process_time()
    best, rotation, warp = curves.find_rotation_and_seed_unique(template, q, closed=1)
    seconds = time.process_time() - start
    # It does not return the start that it chose, but only one start gives this rotation.
    seeds = range(0, POINTS + 1, SEED_STEP)
    rotations = [curves.find_best_rotation(template, curves.shift_f(q, seed))[1] for seed in seeds]
    seed = seeds[np.linalg.norm(rotations - rotation, axis=(1, 2)).argmin()]
    return described(z, best, warp, seed) | {"seconds": seconds}


def described(z, best, warp, seed):
    places = at(z, (warp[:-1] - seed / (POINTS - 1)) % 1)
    return {
        "likeness": float(curves.innerprod_q2(template, best)),
        "landmarks": np.column_stack([places.real, places.imag]).tolist(),
    }


def unturned(z):
    """For specimens that all lay one way up."""
    found = []
    for seed in range(0, POINTS, SEED_STEP):
        shifted = curves.shift_f(velocity(z), seed)
        best, _, warp = curves.find_rotation_and_seed_unique(template, shifted, rotation=False)
        found.append(described(z, best, warp, seed))
    return max(found, key=lambda one: one["likeness"])


first, *others = map(ring, np.load(sys.argv[1]).values())
template, sides = velocity(first), (False, True)[: int(sys.argv[2])]
print(json.dumps([[matched(z, side) for side in sides] or [unturned(z)] for z in others]))
