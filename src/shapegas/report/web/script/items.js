// The few things that every figure is made of, in pixels. canvas.js and svg.js draw them.

import { palette } from "./study.js";

export const FONT = "Helvetica, Arial, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

export const path = (points, style) => ({ kind: "path", points, width: 1, opacity: 1, ...style });
export const image = (source, box, smooth) => ({ kind: "image", source, box, smooth });
export const clipped = (box, items) => ({ kind: "clipped", box, items });

export function rectangle([x, y, width, height], style) {
  const corners = [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
  return path(corners, { closed: true, ...style });
}

const CORNERS = {
  "^": [
    [0, -1.35],
    [1.2, 0.85],
    [-1.2, 0.85],
  ],
  v: [
    [0, 1.35],
    [1.2, -0.85],
    [-1.2, -0.85],
  ],
  s: [
    [-0.9, -0.9],
    [0.9, -0.9],
    [0.9, 0.9],
    [-0.9, 0.9],
  ],
  D: [
    [0, -1.25],
    [1.25, 0],
    [0, 1.25],
    [-1.25, 0],
  ],
};

/** Symbols have Matplotlib's names; any other is a circle. */
export function marker([x, y], radius, style, symbol) {
  const corners = CORNERS[symbol]?.map(([u, v]) => [x + radius * u, y + radius * v]);
  if (corners) return path(corners, { closed: true, ...style });
  return { kind: "circle", x, y, radius, width: 1, opacity: 1, ...style };
}

export function textWidth(words, size = 12) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(words).width;
}

/** `align` is the share of the text that lies before x. */
export function text(words, x, y, { size = 12, ...style } = {}) {
  words = words.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
  return { kind: "text", words, x, y, size, align: 0.5, fill: palette.ink, ...style };
}

export const LINE_HEIGHT = 15;

/** Lines that fit the room, broken after a space or a sign where they can be. Nothing is cut. */
export function wrapped(words, room) {
  const pieces = words.split(/(?<=[\s_/,:-])/);
  const lines = [""];
  for (const piece of pieces.flatMap((one) => (textWidth(one) > room ? [...one] : [one]))) {
    if (lines.at(-1) && textWidth(lines.at(-1) + piece.trimEnd()) > room) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

export const numberText = (value) => String(Number(value.toPrecision(12))).replace("-", "−");

/** Red, green and blue at a fraction of the way along evenly spaced stops. */
export function rgbAt(stops, fraction) {
  const place = Math.min(1, Math.max(0, fraction)) * (stops.length - 1);
  const [below, above] = [Math.floor, Math.ceil].map((to) =>
    parseInt(stops[to(place)].slice(1), 16),
  );
  return [16, 8, 0].map((shift) => {
    const [low, high] = [(below >> shift) & 255, (above >> shift) & 255];
    return Math.round(low + (high - low) * (place % 1));
  });
}

export const colourAt = (stops, fraction) =>
  `#${rgbAt(stops, fraction)
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("")}`;
