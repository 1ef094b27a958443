// One specimen as a drawing: its landmarks in their colours, over its photo.

import { isEstimated, shapeStyle, palette, placedLandmarks, specimens } from "./study.js";
import { specimenView } from "./view.js";

/** `width` is that of the picture in pixels, and sets the weight of dots and lines. */
export function specimenDrawing(row, width) {
  const points = placedLandmarks(row);
  const photo = specimens.photos[row];
  const weight = Math.max(0.45, Math.min(1, width / 420));
  const large = weight > 0.7;
  const shape = {
    ...shapeStyle.along,
    points,
    fill: photo ? null : shapeStyle.along.fill,
    size: large ? 1.6 : 2.8,
    dots: large || shapeStyle.guessed ? weight * shapeStyle.along.dots : 0,
    rim: large && palette.ink,
    hollow: points.map((_, index) => isEstimated(row, index)),
  };
  const marks = photo ? [photo, shape] : [shape];
  const view = specimenView(row);
  const extent = [...points, ...(specimens.rulers[row] ?? [])];
  return { name: "specimen", panels: [{ marks }], extent, view, aspect: 1 };
}
