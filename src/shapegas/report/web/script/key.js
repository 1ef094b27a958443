// What a drawing's colours mean: a bar, a list of symbols, or both. It lies under the drawing.

import {
  LINE_HEIGHT,
  colourAt,
  marker,
  numberText,
  rectangle,
  text,
  textWidth,
  wrapped,
} from "./items.js";
import { largest, range } from "./vectors.js";

const KEY_LINE = 22;

export function layOutKey(key, width, top) {
  if (!key) return { items: [], height: 0 };
  const parts = [
    ...(key.title ? [keyTitle(key.title, width)] : []),
    ...(key.stops ? [keyBar(key)] : []),
    ...(key.entries ?? []).map((entry) => keyEntry(entry, width)),
  ];
  const lines = [{ parts: [], width: 0 }];
  for (const part of parts) {
    if (lines.at(-1).width + part.width > width) lines.push({ parts: [], width: 0 });
    lines.at(-1).parts.push({ ...part, start: lines.at(-1).width });
    lines.at(-1).width += part.width;
  }
  let height = 0;
  const items = lines.flatMap((line) => {
    const [x, y] = [(width - line.width) / 2, top + height + 0.85 * KEY_LINE];
    height += KEY_LINE + largest([0, ...line.parts.map((part) => part.extra ?? 0)]);
    return line.parts.flatMap((part) => part.at(x + part.start, y));
  });
  return { items, height: height + 8 };
}

function keyTitle(title, width) {
  const lines = wrapped(title, width - 14);
  return {
    width: largest(lines.map((line) => textWidth(line))) + 14,
    extra: LINE_HEIGHT * (lines.length - 1),
    at: (x, y) => lines.map((line, n) => text(line, x, y + LINE_HEIGHT * n, { align: 0 })),
  };
}

function keyEntry({ label, colour, fill, symbol }, width) {
  const words = keyTitle(label, width - 16);
  const at = (x, y) => [marker([x + 5, y - 4], 4, { stroke: colour, fill }, symbol)];
  return { ...words, width: words.width + 16, at: (x, y) => [...at(x, y), ...words.at(x + 15, y)] };
}

function keyBar({ stops, low, high }) {
  const shortened = (end) => (Math.abs(end) < 1000 ? Number(end.toPrecision(3)) : Math.round(end));
  const [first, last] = [low, high].map(shortened).map(numberText);
  const [lead, slices] = [textWidth(first) + 6, 48];
  const slice = (x, y, n) =>
    rectangle([x + lead + 2.5 * n, y - 9, 3.2, 10], { fill: colourAt(stops, n / (slices - 1)) });
  return {
    width: lead + 2.5 * slices + textWidth(last) + 20,
    at: (x, y) => [
      text(first, x, y, { align: 0 }),
      ...range(slices).map((n) => slice(x, y, n)),
      text(last, x + lead + 2.5 * slices + 7, y, { align: 0 }),
    ],
  };
}
