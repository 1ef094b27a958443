// A closed line round a group of points, or null if they are too few.

import { add, range, subtract } from "./vectors.js";

const REACH = Math.sqrt(-2 * Math.log(0.05)); // holds 95% of a normal distribution

export const RIMS = {
  hulls(points) {
    const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
    return points.length < 3 ? null : [...halfHull(sorted), ...halfHull(sorted.toReversed())];
  },

  ellipses(points) {
    if (points.length < 3) return null;
    const mean = points.reduce((sum, point) => add(sum, point, 1 / points.length), [0, 0]);
    const offsets = points.map((point) => subtract(point, mean));
    const covariance = (a, b) =>
      offsets.reduce((sum, offset) => sum + offset[a] * offset[b], 0) / (points.length - 1);
    const across = Math.sqrt(covariance(0, 0));
    const slant = covariance(0, 1) / (across || 1);
    const up = Math.sqrt(Math.max(covariance(1, 1) - slant ** 2, 0));
    return range(61).map((step) => {
      const [c, s] = [Math.cos, Math.sin].map((wave) => wave((step * Math.PI) / 30));
      return add(mean, [across * c, slant * c + up * s], REACH);
    });
  },
};

function halfHull(sorted) {
  const hull = [];
  const turnsRight = ([a, b], [c, d], [e, f]) => (c - a) * (f - b) <= (d - b) * (e - a);
  for (const point of sorted) {
    while (hull.length > 1 && turnsRight(hull.at(-2), hull.at(-1), point)) hull.pop();
    hull.push(point);
  }
  return hull;
}
