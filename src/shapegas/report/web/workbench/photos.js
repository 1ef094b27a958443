// A photo at any zoom, from the tiles of media.py. Coarser ones stand in until they arrive.

import { clamp, range, subtract } from "../script/vectors.js";

const TILE = 1024;
const MOST_KEPT = 150;
const tiles = new Map();

/** `again` is called as each late tile arrives. Gives whether it is as sharp as it will get. */
export function drawPhoto(pen, specimen, camera, again) {
  const { size, corners } = specimen.photo;
  const [start, end] = corners.map(camera.projection());
  const sides = subtract(end, start);
  const wanted = levelFor(size, Math.abs(sides[0]) * devicePixelRatio);
  const { clientWidth, clientHeight } = camera.canvas;
  let isSharp = true;
  for (let level = Math.max(wanted, levelFor(size, 64)); level >= wanted; level--) {
    const pixels = sizeAt(size, level);
    const scale = sides.map((side, axis) => side / pixels[axis]);
    const [columns, rows] = [clientWidth, clientHeight].map((room, axis) =>
      range(Math.ceil(pixels[axis] / TILE)).filter((n) => {
        const edge = start[axis] + n * TILE * scale[axis];
        return edge < room && edge + TILE * scale[axis] > 0;
      }),
    );
    pen.imageSmoothingEnabled = level > 0 || scale[0] < 4;
    for (const [column, row] of columns.flatMap((column) => rows.map((row) => [column, row]))) {
      const tile = tileOf(specimen, level, column, row, level === wanted);
      const [x, y] = [start[0] + column * TILE * scale[0], start[1] + row * TILE * scale[1]];
      if (tile?.bitmap)
        pen.drawImage(
          tile.bitmap,
          x,
          y,
          tile.bitmap.width * scale[0],
          tile.bitmap.height * scale[1],
        );
      else if (level === wanted) {
        tile.waiting?.add(again);
        isSharp = false;
      }
    }
  }
  return isSharp;
}

/** So that the next specimen is there when it is asked for. */
export function fetchAhead(specimen, width) {
  const level = levelFor(specimen.photo.size, width * devicePixelRatio);
  const [columns, rows] = sizeAt(specimen.photo.size, level).map((side) =>
    range(Math.ceil(side / TILE)),
  );
  for (const column of columns) for (const row of rows) tileOf(specimen, level, column, row, true);
}

const levelFor = ([width], shown) => clamp(Math.floor(Math.log2(width / shown) + 0.2), 0, 12);

function sizeAt(size, level) {
  const ratio = Math.max(...size) / Math.max(Math.max(...size) >> level, 1);
  return size.map((side) => Math.max(side / ratio, 1) - 1e-6);
}

function tileOf({ edition, number }, level, column, row, isNeeded) {
  const address = `photo/${edition}/${number}/${level}/${column}/${row}`;
  const tile = tiles.get(address) ?? (isNeeded ? fetched(address) : undefined);
  if (tile) {
    tiles.delete(address);
    tiles.set(address, tile);
  }
  if (tiles.size > MOST_KEPT) tiles.delete(tiles.keys().next().value);
  return tile;
}

function fetched(address) {
  const tile = { waiting: new Set() };
  (async () => {
    const response = await fetch(address).catch(() => null);
    if (response?.ok) tile.bitmap = await createImageBitmap(await response.blob());
    else if (response?.status === 409)
      failures.set(address.split("/", 3).join("/"), (await response.json()).error);
    const { waiting } = tile;
    tile.waiting = null;
    for (const again of waiting) again();
  })();
  return tile;
}

const failures = new Map();

/** Why its photo could not be decoded, if it could not. */
export const failureOf = ({ edition, number }) => failures.get(`photo/${edition}/${number}`);
