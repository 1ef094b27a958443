// A sheet as a PNG that states its resolution, or as a PDF that the workbench's Matplotlib draws.

import { paint } from "./canvas.js";

const PIXELS_PER_METRE = 96 / 0.0254;
const HEADER_BYTES = 33; // a PNG's signature and its IHDR chunk

export async function asPng(sheet) {
  const canvas = paint(document.createElement("canvas"), sheet);
  const plain = await new Promise((done) => canvas.toBlob(done));
  const resolution = resolutionChunk(Math.round(sheet.sharpness * PIXELS_PER_METRE));
  return new Blob([plain.slice(0, HEADER_BYTES), resolution, plain.slice(HEADER_BYTES)], plain);
}

function resolutionChunk(pixelsPerMetre) {
  const bytes = new Uint8Array(21);
  const chunk = new DataView(bytes.buffer);
  chunk.setUint32(0, 9);
  bytes.set(new TextEncoder().encode("pHYs"), 4);
  chunk.setUint32(8, pixelsPerMetre);
  chunk.setUint32(12, pixelsPerMetre);
  chunk.setUint8(16, 1);
  chunk.setInt32(17, crc32(bytes.subarray(4, 17)));
  return bytes;
}

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

export async function asPdf({ width, height, items }) {
  const body = JSON.stringify(
    { width, height, items },
    (_, value) => value?.toDataURL?.() ?? value,
  );
  const headers = { "Content-Type": "application/json" };
  return (await fetch("pdf", { method: "POST", headers, body })).blob();
}
