// A sheet as pixels: on the screen, and for PNG files.

import { FONT, textWidth } from "./items.js";

const pictures = new Map();

/** A source is a data URL, or a canvas. */
export function pictureOf(source) {
  if (source.getContext) return source;
  if (!pictures.has(source)) pictures.set(source, Object.assign(new Image(), { src: source }));
  return pictures.get(source);
}

/** Pictures decode in their own time: `again` is called as each late one arrives. */
export function paint(canvas, sheet, again) {
  const scale = sheet.sharpness;
  canvas.width = Math.ceil(sheet.width * scale);
  canvas.height = Math.ceil(sheet.height * scale);
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.lineJoin = pen.lineCap = "round";
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, sheet.width + 1, sheet.height + 1);
  for (const item of sheet.items) ON_CANVAS[item.kind](pen, item, again);
  return canvas;
}

const ON_CANVAS = {
  path(pen, item) {
    pen.beginPath();
    for (const point of item.points) pen.lineTo(point[0], point[1]);
    if (item.closed) pen.closePath();
    inkPath(pen, item);
  },

  circle(pen, item) {
    pen.beginPath();
    pen.arc(item.x, item.y, item.radius, 0, 2 * Math.PI);
    inkPath(pen, item);
  },

  text(pen, { words, x, y, size, align, fill, upright }) {
    pen.save();
    Object.assign(pen, { font: `${size}px ${FONT}`, fillStyle: fill, globalAlpha: 1 });
    pen.translate(x, y);
    if (upright) pen.rotate(-Math.PI / 2);
    pen.fillText(words, -align * textWidth(words, size), 0);
    pen.restore();
  },

  image(pen, { source, box, smooth }, again) {
    const picture = pictureOf(source);
    Object.assign(pen, { imageSmoothingEnabled: Boolean(smooth), globalAlpha: 1 });
    if (picture.complete !== false) pen.drawImage(picture, ...box);
    else picture.addEventListener("load", again, { once: true });
  },

  clipped(pen, { box, items }, again) {
    pen.save();
    pen.beginPath();
    pen.rect(...box);
    pen.clip();
    for (const item of items) ON_CANVAS[item.kind](pen, item, again);
    pen.restore();
  },
};

function inkPath(pen, { fill, stroke, width, opacity }) {
  pen.globalAlpha = opacity;
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (stroke) {
    pen.strokeStyle = stroke;
    pen.lineWidth = width;
    pen.stroke();
  }
}
