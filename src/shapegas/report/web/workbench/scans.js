// A specimen's own outline or scan.

import { rasterise } from "../script/raster.js";
import { add } from "../script/vectors.js";

const BONE = [239, 233, 220];
const MOST_KEPT = 30;
const loaded = new Map();

/** Null until it has arrived, when `again` is called. One that cannot be read has an `error`. */
export function geometryOf({ edition, number, hasGeometry }, again) {
  const address = `geometry/${edition}/${number}`;
  if (!hasGeometry) return null;
  if (!loaded.has(address)) {
    const entry = { waiting: new Set() };
    loaded.set(address, entry);
    if (loaded.size > MOST_KEPT) loaded.delete(loaded.keys().next().value);
    fetch(address)
      .then((response) => response.json())
      .catch(() => ({}))
      .then((content) => {
        entry.geometry = unpacked(content);
        for (const call of entry.waiting) call();
      });
  }
  const { geometry = null, waiting } = loaded.get(address);
  if (!geometry && again) waiting.add(again);
  return geometry;
}

function unpacked({ curves = [], vertices, faces, ...rest }) {
  if (vertices === undefined) return { curves, ...rest };
  const bytes = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer;
  const mesh = {
    vertices: new Float32Array(bytes(vertices)),
    faces: new Uint32Array(bytes(faces)),
  };
  return { curves, ...rest, ...mesh, colours: mesh.vertices.map((_, n) => BONE[n % 3]) };
}

/** Gives the depth of the scan at a place on the canvas. */
export function drawScan(pen, { vertices, faces, colours, origin }, camera) {
  const sharpness = Math.min(devicePixelRatio, 1.5);
  const project = camera.projection();
  const start = project(origin);
  const places = new Float32Array(vertices.length);
  camera.view.forEach((row, axis) => {
    const [x, y, z] = add([0, 0, 0], row, axis === 1 ? -camera.scale : camera.scale);
    for (let n = 0; n < places.length; n += 3) {
      const offset = x * vertices[n] + y * vertices[n + 1] + z * vertices[n + 2];
      places[n + axis] = sharpness * (start[axis] + offset);
    }
  });
  const { clientWidth, clientHeight } = camera.canvas;
  const [width, height] = [clientWidth, clientHeight].map((side) => Math.ceil(side * sharpness));
  const { canvas, depthAt } = rasterise(places, faces, colours, width, height);
  pen.drawImage(canvas, 0, 0, width / sharpness, height / sharpness);
  return ([x, y]) => depthAt(x * sharpness, y * sharpness) / sharpness;
}
