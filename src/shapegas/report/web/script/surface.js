// A smoothly lit surface as a picture, drawn with a depth buffer and no graphics driver.

import { image, rgbAt } from "./items.js";
import { shapeStyle } from "./study.js";
import { add, boxOf, cross, dot, subtract } from "./vectors.js";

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
  const lights = lightsOn(points);
  const corners = points.map((point, index) => {
    const colour = values ? rgbAt(stops, values[index]) : rgbAt([fill], 0);
    return [...inPicture(point), point[2], ...colour.map((channel) => channel * lights[index])];
  });
  const picture = new ImageData(width, height);
  const depths = new Float32Array(width * height).fill(-Infinity);
  for (const [a, b, c] of shapeStyle.faces)
    fillTriangle(corners[a], corners[b], corners[c], picture, depths);

  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  const depthAt = (place) => {
    const [x, y] = inPicture(place).map(Math.floor);
    return x >= 0 && x < width ? (depths[y * width + x] ?? -Infinity) : -Infinity;
  };
  return { item: image(canvas, [...start, width / sharpness, height / sharpness], true), depthAt };
}

/** Whichever side of the surface shows is lit. */
function lightsOn(points) {
  const [right, up, near] = shapeStyle.light;
  const normals = points.map(() => [0, 0, 0]);
  for (const face of shapeStyle.faces) {
    const [a, b, c] = face.map((corner) => points[corner]);
    const normal = cross(subtract(b, a), subtract(c, a));
    for (const corner of face) normals[corner] = add(normals[corner], normal);
  }
  const facing = (normal) => dot(normal, [right, -up, near]) / (Math.hypot(...normal) || 1);
  return normals.map((normal) => shapeStyle.ambient + Math.abs(facing(normal)));
}

/** A corner is x, y, depth, red, green and blue. */
function fillTriangle(a, b, c, { width, height, data }, depths) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
  const left = Math.max(0, Math.floor(Math.min(a[0], b[0], c[0])));
  const right = Math.min(width, Math.max(a[0], b[0], c[0]));
  const bottom = Math.min(height, Math.max(a[1], b[1], c[1]));
  for (let y = Math.max(0, Math.floor(Math.min(a[1], b[1], c[1]))); y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const across = x + 0.5 - a[0];
      const down = y + 0.5 - a[1];
      const ofB = (across * (c[1] - a[1]) - down * (c[0] - a[0])) / area;
      const ofC = (down * (b[0] - a[0]) - across * (b[1] - a[1])) / area;
      const ofA = 1 - ofB - ofC;
      const pixel = y * width + x;
      const depth = ofA * a[2] + ofB * b[2] + ofC * c[2];
      if (!(ofA >= 0 && ofB >= 0 && ofC >= 0 && depth > depths[pixel])) continue;
      depths[pixel] = depth;
      for (let n = 3; n < 6; n++) data[4 * pixel + n - 3] = ofA * a[n] + ofB * b[n] + ofC * c[n];
      data[4 * pixel + 3] = 255;
    }
  }
}
