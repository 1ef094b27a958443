// A shape's surface, as a picture.

import { image, rgbAt } from "./items.js";
import { rasterise } from "./raster.js";
import { shapeStyle } from "./study.js";
import { boxOf, subtract } from "./vectors.js";

const FACES = Uint32Array.from(shapeStyle.faces.flat());

/**
 * `points` are on the screen, with their depth. Gives the item, and `depthAt` a place on the
 * screen, which is -Infinity off the surface.
 */
export function renderSurface({ values, stops, fill }, points, { box, sharpness }) {
  const { middle, half } = boxOf(points);
  const start = [0, 1].map((n) => Math.max(box[n], middle[n] - half[n]));
  const end = [0, 1].map((n) => Math.min(box[n] + box[n + 2], middle[n] + half[n]));
  const [width, height] = subtract(end, start).map((side) =>
    Math.max(1, Math.ceil(side * sharpness)),
  );
  const inPicture = (place) => [0, 1].map((n) => (place[n] - start[n]) * sharpness);
  const places = points.flatMap((point) => [...inPicture(point), point[2] * sharpness]);
  const colours = points.flatMap((_, n) => (values ? rgbAt(stops, values[n]) : rgbAt([fill], 0)));
  const drawn = rasterise(Float32Array.from(places), FACES, colours, width, height);
  return {
    item: image(drawn.canvas, [...start, width / sharpness, height / sharpness], true),
    depthAt: (place) => drawn.depthAt(...inPicture(place)) / sharpness,
  };
}
