// A canvas that keeps a drawing on the screen, and the buttons that save it.

import { paint } from "./canvas.js";
import { ARROWS, atRest, button, download, followDrag, oncePerFrame } from "./dom.js";
import { asPdf, asPng } from "./files.js";
import { layOut } from "./layout.js";
import { dimensions, isServed } from "./study.js";
import { asSvg } from "./svg.js";
import { turnView, viewEvents } from "./view.js";

const FILE_WRITERS = { svg: asSvg, ...(isServed && { pdf: asPdf }), png: asPng };
const PRINT_SHARPNESS = 4; // 384 dots an inch

export const screenSharpness = () => Math.max(1.5, devicePixelRatio);

export class Figure {
  /** `describe` gives the drawing as it is now. */
  constructor(canvas, describe) {
    Object.assign(this, { canvas, describe, redraw: oncePerFrame(() => this.draw()) });
    new ResizeObserver(() => canvas.clientWidth !== this.sheet?.width && this.redraw()).observe(
      canvas,
    );
  }

  draw() {
    const width = this.canvas.clientWidth;
    if (!width) return;
    this.sheet = layOut(this.describe(width), width, screenSharpness());
    paint(this.canvas, this.sheet, this.redraw);
    this.drawn?.();
  }

  get frame() {
    return this.sheet.frames[0];
  }

  followView() {
    viewEvents.addEventListener("change", atRest(this.redraw));
    return this;
  }

  turn(step) {
    turnView(step);
    this.redraw();
  }

  /** In 3D, dragging and the arrow keys turn the shapes. */
  allowTurning() {
    if (dimensions < 3) return this;
    const { canvas } = this;
    canvas.tabIndex = 0;
    canvas.classList.add("turnable");
    canvas.onpointerdown = (press) => followDrag(press, (_, step) => this.turn(step));
    canvas.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.turn(ARROWS[event.key].map((sign) => 15 * sign));
    };
    return this;
  }

  /** Puts a button for each format in the figure's `.downloads`. */
  offerDownloads() {
    const save = async (suffix) => {
      const shown = this.describe(this.sheet.width);
      const drawing = { ...shown, ...shown.whenSaved };
      const sheet = layOut(drawing, Math.max(this.sheet.width, 480), PRINT_SHARPNESS);
      download(`${drawing.name}.${suffix}`, await FILE_WRITERS[suffix](sheet));
    };
    const buttons = Object.keys(FILE_WRITERS).map((suffix) => {
      const format = suffix.toUpperCase();
      return button(format, () => save(suffix), { title: `Save this figure as ${format}` });
    });
    this.canvas
      .closest("figure")
      .querySelector(".downloads")
      .prepend(...buttons);
    return this;
  }
}
