// The direction from which shapes are seen, which all figures share. A view's rows point right,
// up and, in 3D, at the reader.

import { shapeStyle, specimens } from "./study.js";
import { multiply } from "./vectors.js";

let view = shapeStyle.view;
export const viewEvents = new EventTarget();

function setView(matrix) {
  view = matrix;
  viewEvents.dispatchEvent(new Event("change"));
}

export const modelView = () => view;
export const flipView = () => setView([view[0], view[1].map((value) => -value)]);

/** Turn 3D shapes as if they were dragged this many pixels right and down. */
export function turnView([right, down]) {
  const [[c, s], [cc, ss]] = [right, down].map((by) => [Math.cos(by / 90), Math.sin(by / 90)]);
  const yaw = [
    [c, 0, s],
    [0, 1, 0],
    [-s, 0, c],
  ];
  const pitch = [
    [1, 0, 0],
    [0, cc, -ss],
    [0, ss, cc],
  ];
  setView(multiply(pitch, multiply(yaw, view)));
}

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
