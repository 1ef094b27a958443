// The direction from which shapes are seen, which all figures share. A view's rows point right,
// up and, in 3D, at the reader.

import { shapeStyle, specimens } from "./study.js";
import { multiply, turned } from "./vectors.js";

let view = shapeStyle.view;
export const viewEvents = new EventTarget();

function setView(matrix) {
  view = matrix;
  viewEvents.dispatchEvent(new Event("change"));
}

export const modelView = () => view;
export const flipView = () => setView([view[0], view[1].map((value) => -value)]);

export const turnView = (step) => setView(turned(view, step));

/** In 2D a specimen lies as in its file. In 3D it is turned to face like the others. */
export function specimenView(row) {
  if (specimens.poses) return multiply(view, specimens.poses[row]);
  return specimens.upward[row]
    ? [
        [1, 0],
        [0, specimens.upward[row]],
      ]
    : view;
}
