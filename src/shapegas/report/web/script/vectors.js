// Points are arrays of two or three numbers, and matrices are arrays of rows.

export const add = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
export const subtract = (a, b) => add(a, b, -1);
export const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
export const distance = (a, b) => Math.hypot(...subtract(a, b));
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

export const transform = (matrix, point) => matrix.map((row) => dot(row, point));
export const transpose = (matrix) => matrix[0].map((_, column) => matrix.map((row) => row[column]));
export const multiply = (a, b) => a.map((row) => transform(transpose(b), row));

/** The middle of the box round some points, and half of each of its sides. */
export function boxOf(points) {
  const columns = transpose(points);
  const high = columns.map(largest);
  const low = columns.map((values) => -largest(values.map((value) => -value)));
  const half = subtract(high, low).map((side) => side / 2);
  return { middle: add(low, half), half };
}

/** The index of the point nearest to a place on the screen, or -1 if none is within reach. */
export function nearest(points, [x, y], reach = Infinity) {
  let best = -1;
  points.forEach((point, index) => {
    const away = Math.hypot(point[0] - x, point[1] - y);
    if (away < reach) [best, reach] = [index, away];
  });
  return best;
}

/** A 3D view, as if its shapes were dragged this many pixels right and down. */
export function turned(view, [right, down]) {
  const [[c, s], [cc, ss]] = [right, down].map((by) => [Math.cos(by / 90), Math.sin(by / 90)]);
  const yaw = [
    [c, 0, s],
    [0, 1, 0],
    [-s, 0, c],
  ];
  const pitch = [
    [1, 0, 0],
    [0, cc, -ss],
    [0, ss, cc],
  ];
  return multiply(pitch, multiply(yaw, view));
}
