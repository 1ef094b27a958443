// A smoothly lit mesh as pixels, drawn with a depth buffer and no graphics driver.

const LIGHT = [-0.17, -0.22, 0.44]; // from the upper left
const AMBIENT = 0.5;

/**
 * `places` holds x, y and depth for each vertex, in pixels; `colours` its red, green and blue.
 * With no `faces`, the vertices are dots. `depthAt` a pixel is -Infinity off the surface.
 */
export function rasterise(places, faces, colours, width, height) {
  const picture = new ImageData(width, height);
  const depths = new Float32Array(width * height).fill(-Infinity);
  const target = { width, height, data: picture.data, depths };
  if (faces.length) {
    const lit = litColours(places, faces, colours);
    for (let n = 0; n < faces.length; n += 3)
      fillTriangle(3 * faces[n], 3 * faces[n + 1], 3 * faces[n + 2], places, lit, target);
  } else for (let n = 0; n < places.length; n += 3) fillDot(n, places, colours, target);

  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  const depthAt = (x, y) =>
    x >= 0 && x < width ? (depths[Math.floor(y) * width + Math.floor(x)] ?? -Infinity) : -Infinity;
  return { canvas, depthAt };
}

/** Whichever side of the surface shows is lit. */
function litColours(places, faces, colours) {
  const normals = new Float32Array(places.length);
  for (let n = 0; n < faces.length; n += 3) {
    const a = 3 * faces[n];
    const b = 3 * faces[n + 1];
    const c = 3 * faces[n + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const part =
        (places[b + u] - places[a + u]) * (places[c + v] - places[a + v]) -
        (places[b + v] - places[a + v]) * (places[c + u] - places[a + u]);
      normals[a + axis] += part;
      normals[b + axis] += part;
      normals[c + axis] += part;
    }
  }
  const lit = new Float32Array(places.length);
  for (let n = 0; n < lit.length; n += 3) {
    const facing = normals[n] * LIGHT[0] + normals[n + 1] * LIGHT[1] + normals[n + 2] * LIGHT[2];
    const length = Math.sqrt(normals[n] ** 2 + normals[n + 1] ** 2 + normals[n + 2] ** 2) || 1;
    const light = AMBIENT + Math.abs(facing) / length;
    for (let k = n; k < n + 3; k++) lit[k] = colours[k] * light;
  }
  return lit;
}

function fillTriangle(a, b, c, places, colours, { width, height, data, depths }) {
  const x0 = places[a];
  const y0 = places[a + 1];
  const xb = places[b] - x0;
  const yb = places[b + 1] - y0;
  const xc = places[c] - x0;
  const yc = places[c + 1] - y0;
  const area = xb * yc - xc * yb;
  const left = Math.max(0, Math.ceil(x0 + Math.min(0, xb, xc) - 0.5));
  const right = Math.min(width - 1, x0 + Math.max(0, xb, xc) - 0.5);
  const bottom = Math.min(height - 1, y0 + Math.max(0, yb, yc) - 0.5);
  for (let y = Math.max(0, Math.ceil(y0 + Math.min(0, yb, yc) - 0.5)); y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const ofB = ((x + 0.5 - x0) * yc - (y + 0.5 - y0) * xc) / area;
      const ofC = ((y + 0.5 - y0) * xb - (x + 0.5 - x0) * yb) / area;
      const ofA = 1 - ofB - ofC;
      const pixel = y * width + x;
      const depth = ofA * places[a + 2] + ofB * places[b + 2] + ofC * places[c + 2];
      if (!(ofA >= -1e-6 && ofB >= -1e-6 && ofC >= -1e-6 && depth > depths[pixel])) continue;
      depths[pixel] = depth;
      for (let k = 0; k < 3; k++)
        data[4 * pixel + k] = ofA * colours[a + k] + ofB * colours[b + k] + ofC * colours[c + k];
      data[4 * pixel + 3] = 255;
    }
  }
}

/** Nearer dots are lighter. */
function fillDot(n, places, colours, { width, height, data, depths }) {
  const [column, row, depth] = [Math.floor(places[n]), Math.floor(places[n + 1]), places[n + 2]];
  const [reach, light] = [1 + (width >> 9), 0.65 + Math.tanh((4 * depth) / width) / 4];
  for (let y = Math.max(0, row - reach); y <= Math.min(height - 1, row + reach); y++) {
    for (let x = Math.max(0, column - reach); x <= Math.min(width - 1, column + reach); x++) {
      if (depth <= depths[y * width + x]) continue;
      depths[y * width + x] = depth;
      data.set([0, 1, 2].map((k) => light * colours[n + k]).concat(255), 4 * (y * width + x));
    }
  }
}
