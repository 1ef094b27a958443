// The open specimen, which can be zoomed, moved and turned, with one landmark picked out.

import { ARROWS, STEPS, followDrag, pointerIn } from "./dom.js";
import { Figure } from "./figure.js";
import { shows } from "./marks.js";
import { specimenDrawing } from "./specimen.js";
import { dimensions, model, palette, placedLandmarks } from "./study.js";
import { add, clamp, nearest, subtract } from "./vectors.js";

export const ZOOM_STEP = 1.5;

export class Viewer {
  row = 0;
  index = -1;
  zoom = 1;
  pan = [0, 0];

  /** `selected` is called when the specimen or the landmark changes. */
  constructor(canvas, selected) {
    this.selected = selected;
    this.figure = new Figure(canvas, (width) => this.drawing(width)).followView().offerDownloads();
    canvas.onpointerdown = (press) =>
      followDrag(
        press,
        (_, step) => this.shift(step, press.shiftKey),
        (spot) => this.select(this.landmarkAt(spot)),
      );
    canvas.onkeydown = (event) => {
      if (this.typed(event) !== false) event.preventDefault();
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return; // a pinch, too; a plain wheel scrolls the page
      event.preventDefault();
      this.zoomBy(2 ** (-clamp(event.deltaY, -30, 30) / 100), pointerIn(event));
    };
  }

  get point() {
    return placedLandmarks(this.row)[this.index];
  }

  open(row) {
    Object.assign(this, { row, zoom: 1, pan: [0, 0] });
    this.select(this.index);
  }

  select(index) {
    this.index = index;
    this.figure.redraw();
    this.selected();
  }

  landmarkAt(spot) {
    const { frame } = this.figure;
    const places = placedLandmarks(this.row).map(frame.project);
    return nearest(
      places.map((place) => (shows(frame, place) ? place : [])),
      spot,
      12,
    );
  }

  /** About a place on the screen, or else the selected landmark. */
  zoomBy(factor, spot) {
    const { sheet, frame, redraw } = this.figure;
    const [middle, { point }] = [[sheet.width / 2, sheet.height / 2], this];
    const still = subtract(spot ?? (point ? frame.project(point).slice(0, 2) : middle), middle);
    const zoom = clamp(this.zoom * factor, 0.125, 32);
    this.pan = add(still, subtract(this.pan, still), zoom / this.zoom);
    this.zoom = zoom;
    redraw();
  }

  shift(step, panning) {
    if (dimensions === 3 && !panning) return this.figure.turn(step);
    this.pan = add(this.pan, step);
    this.figure.redraw();
  }

  /** Gives false for a key that is left to the browser. */
  typed({ key, shiftKey, ctrlKey, metaKey }) {
    const count = model.labels.length;
    if (ctrlKey || metaKey) return false;
    if (ARROWS[key]) this.shift(add([0, 0], ARROWS[key], 15), shiftKey);
    else if (STEPS[key]) this.select((Math.max(this.index + STEPS[key], -1) + count) % count);
    else if (key === "Escape") this.select(-1);
    else if (key === "+") this.zoomBy(ZOOM_STEP);
    else if (key === "-") this.zoomBy(1 / ZOOM_STEP);
    else return false;
  }

  drawing(width) {
    const { zoom, pan, point } = this;
    const drawing = specimenDrawing(this.row, width);
    const ring = (size, colour) => ({ kind: "dots", points: [point], size, colour, onTop: true });
    if (point) drawing.panels[0].marks.push(ring(9, palette.ink), ring(10, "#ffffff"));
    return { ...drawing, zoom, pan, aspect: width < 480 ? 1 : 0.88 };
  }
}
