// From a specimen's coordinates to a canvas, and back. The rows of `view` point right, up and, in
// 3D, at the reader; `scale` is in pixels for each unit.

import {
  add,
  boxOf,
  clamp,
  distance,
  largest,
  subtract,
  transform,
  transpose,
  turned,
} from "../script/vectors.js";

export class Camera {
  constructor(canvas, view, centre, scale) {
    Object.assign(this, { canvas, view, centre, scale, usualScale: scale });
  }

  /** It shows all of these points, with a margin of so many times their extent. */
  static around(canvas, view, points, margin) {
    const { middle, half } = boxOf(points);
    const radius = largest(points.map((point) => distance(point, middle)));
    const [across, down] = view.length === 3 ? [radius, radius] : half;
    const scale = Math.min(canvas.clientWidth / across, canvas.clientHeight / down) / 2;
    return new Camera(canvas, view, middle, Number.isFinite(scale) ? scale / (1 + margin) : 1);
  }

  get middle() {
    return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2, 0];
  }

  /** A function from a point to its place on the canvas, with its depth in 3D. */
  projection() {
    const { middle, view, centre, scale } = this;
    return (point) =>
      transform(view, subtract(point, centre)).map(
        (value, axis) => middle[axis] + (axis === 1 ? -scale : scale) * value,
      );
  }

  locate([x, y, depth = 0]) {
    const [right, down] = subtract([x, y], this.middle);
    const seen = [right, -down, depth].slice(0, this.view.length);
    return add(this.centre, transform(transpose(this.view), seen), 1 / this.scale);
  }

  pan(step) {
    this.centre = this.locate(subtract(this.middle.slice(0, 2), step));
  }

  turn(step) {
    this.view = turned(this.view, step);
  }

  zoom(factor, spot) {
    const still = this.locate(spot.slice(0, 2));
    this.scale = clamp(this.scale * factor, this.usualScale / 100, this.usualScale * 2000);
    this.centre = add(this.centre, subtract(still, this.locate(spot.slice(0, 2))));
  }
}
