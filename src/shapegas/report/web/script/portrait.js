// The mean picture, bent to the shape that the explorer shows.

import { pictureOf } from "./canvas.js";
import { study } from "./study.js";

const { portrait } = study;
let meanPixels = null;

/** `ready` is called once the picture has been decoded, if the study has one. */
export function loadPortrait(ready) {
  const picture = portrait && pictureOf(portrait.mark.pixels);
  picture?.decode().then(() => {
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    meanPixels = pen.getImageData(0, 0, picture.width, picture.height);
    ready();
  });
}

/** No mark, or one. */
export function portraitMarks(scores) {
  if (!meanPixels) return [];
  const { width, height } = meanPixels;
  const [across, down] = [0, 1].map((axis) => meshMoves(scores, axis));
  const bent = new ImageData(width, height);
  const [from, to] = [meanPixels, bent].map(({ data }) => new Uint32Array(data.buffer));
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      // The place that moves to this pixel, found by stepping back twice.
      const [x, y] = [(column + 0.5) / width, (row + 0.5) / height];
      const [u, v] = [x - onMesh(across, x, y), y - onMesh(down, x, y)];
      const sourceColumn = Math.floor(withinBox(x - onMesh(across, u, v)) * width);
      const sourceRow = Math.floor(withinBox(y - onMesh(down, u, v)) * height);
      to[row * width + column] = from[sourceRow * width + sourceColumn];
    }
  }
  const pixels = Object.assign(document.createElement("canvas"), { width, height });
  pixels.getContext("2d").putImageData(bent, 0, 0);
  return [{ ...portrait.mark, pixels }];
}

const withinBox = (share) => Math.min(Math.max(share, 0), 0.9999);

const meshMoves = (scores, axis) =>
  Float32Array.from({ length: portrait.mesh ** 2 }, (_, point) =>
    portrait.moves.reduce((sum, mode, n) => sum + (scores[n] ?? 0) * mode[point][axis], 0),
  );

function onMesh(values, x, y) {
  const { mesh } = portrait;
  const [column, row] = [withinBox(x) * (mesh - 1), withinBox(y) * (mesh - 1)];
  const [at, right] = [Math.floor(row) * mesh + Math.floor(column), column % 1];
  const upper = values[at] + right * (values[at + 1] - values[at]);
  const lower = values[at + mesh] + right * (values[at + mesh + 1] - values[at + mesh]);
  return upper + (row % 1) * (lower - upper);
}
