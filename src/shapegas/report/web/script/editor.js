// The open specimen, on which points are named and moved by pointer or keyboard.

import { ARROWS, STEPS, byId, followDrag, pointerIn } from "./dom.js";
import { editEvents, landmarksOf, movedOn, namedOn } from "./edits.js";
import { Figure } from "./figure.js";
import { pointAt, pointNear } from "./picking.js";
import { moveSelection, revertSelection, selectedPoint } from "./selection.js";
import { specimenDrawing } from "./specimen.js";
import { dimensions, shapeStyle, model, palette } from "./study.js";
import { add, clamp, subtract } from "./vectors.js";

export const ZOOM_STEP = 1.5;

export class Editor {
  selection = { row: 0 };
  zoom = 1;
  pan = [0, 0];

  /** `selected` is called when the selection changes, and told if the reader may want to name it. */
  constructor(canvas, selected) {
    this.selected = selected;
    this.figure = new Figure(canvas, (width) => this.drawing(width)).followView().offerDownloads();
    canvas.onpointerdown = (press) => press.button === 0 && this.pressed(press);
    canvas.onkeydown = (event) => {
      if (this.typed(event) !== false) event.preventDefault();
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return; // a pinch, too; a plain wheel scrolls the page
      event.preventDefault();
      this.zoomBy(2 ** (-clamp(event.deltaY, -30, 30) / 100), pointerIn(event));
    };
    editEvents.addEventListener("change", this.figure.redraw);
  }

  open(row) {
    Object.assign(this, { selection: { row }, zoom: 1, pan: [0, 0] });
    this.select({});
  }

  select(what, naming = false) {
    this.selection = { row: this.selection.row, ...what };
    this.figure.redraw();
    this.selected(naming);
  }

  /** About a place on the screen, or else the selected point. */
  zoomBy(factor, spot) {
    const { sheet, frame, redraw } = this.figure;
    const [middle, point] = [[sheet.width / 2, sheet.height / 2], selectedPoint(this.selection)];
    const still = subtract(spot ?? (point ? frame.project(point).slice(0, 2) : middle), middle);
    const zoom = clamp(this.zoom * factor, 0.125, 32);
    this.pan = add(still, subtract(this.pan, still), zoom / this.zoom);
    this.zoom = zoom;
    redraw();
  }

  /** A named point within reach of a place on the screen, or else a landmark. */
  near(spot, reach) {
    const [{ frame }, named] = [this.figure, namedOn(this.selection.row)];
    const label = [...named.keys()][pointNear(frame, [...named.values()], spot, 9)];
    if (label !== undefined) return { label };
    const index = pointNear(frame, landmarksOf(this.selection.row), spot, reach);
    return index < 0 ? null : { index };
  }

  pressed(press) {
    let held = this.near(pointerIn(press), press.pointerType === "touch" ? 18 : 10);
    // Landmarks cover a surface, so there a drag turns it unless the landmark was selected first.
    if (shapeStyle.faces.length && held?.index >= 0 && held.index !== this.selection.index) held = null;
    const dragged = (spot, step, first) => {
      if (!held) return this.shift(step, press.shiftKey);
      if (first) this.select(held);
      this.moveTo(spot, first);
    };
    followDrag(press, dragged, (spot) => {
      const point = pointAt(this.figure.frame, landmarksOf(this.selection.row), spot);
      const what = this.near(spot, 4) ?? (point ? { point } : {});
      this.select(what, Boolean(what.point));
    });
  }

  shift(step, panning) {
    if (dimensions === 3 && !panning) return this.figure.turn(step);
    this.pan = add(this.pan, step);
    this.figure.redraw();
  }

  moveTo(spot, undoable) {
    const { selection } = this;
    const to = pointAt(
      this.figure.frame,
      landmarksOf(selection.row),
      spot,
      selectedPoint(selection),
    );
    if (selection.point) this.select({ point: to });
    else moveSelection(selection, to, { pulling: byId("pulling")?.checked, undoable });
  }

  /** Gives false for a key that is left to the browser. */
  typed({ key, shiftKey, repeat, ctrlKey, metaKey }) {
    const { selection } = this;
    const [point, arrow, step] = [selectedPoint(selection), ARROWS[key], STEPS[key]];
    if (ctrlKey || metaKey) return false;
    if (arrow && point) {
      const spot = this.figure.frame.project(point).slice(0, 2);
      this.moveTo(add(spot, arrow, shiftKey ? 10 : 1), !repeat);
    } else if (arrow) this.shift(add([0, 0], arrow, 15), shiftKey);
    else if (step) this.stepThroughLandmarks(step);
    else if (key === "Enter") this.selected(true);
    else if (key === "Escape") this.select({});
    else if (key === "Delete" || key === "Backspace") revertSelection(selection);
    else if (key === "+") this.zoomBy(ZOOM_STEP);
    else if (key === "-") this.zoomBy(1 / ZOOM_STEP);
    else {
      if (/^\S$/u.test(key)) this.selected(true); // the first letter of a name
      return false;
    }
  }

  stepThroughLandmarks(step) {
    const [{ index = -step }, count] = [this.selection, model.labels.length];
    this.select({ index: (index + step + count) % count });
  }

  drawing(width) {
    const { selection, zoom, pan } = this;
    const drawing = specimenDrawing(selection.row, width);
    const rings = (points, size, colour) => ({ kind: "dots", points, size, colour, onTop: true });
    const point = selectedPoint(selection);
    const named = namedOn(selection.row);
    drawing.panels[0].marks.push(
      rings([...movedOn(selection.row).values()], 6, palette.red),
      { kind: "labels", points: [...named.values()], labels: [...named.keys()] },
      ...(point ? [rings([point], 9, palette.ink), rings([point], 10, "#ffffff")] : []),
    );
    return { ...drawing, zoom, pan, aspect: width < 480 ? 1 : 0.88 };
  }
}
