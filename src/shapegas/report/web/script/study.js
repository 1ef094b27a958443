// The study, as payload.py wrote it. A `row` is one of the specimens in the page, worst first.

import { byId } from "./dom.js";
import { add, range } from "./vectors.js";

export const study = JSON.parse(byId("study").textContent);
export const { shapeStyle, model, palette, specimens } = study;
export const isServed = Boolean(byId("asking")); // by the workbench
export const dimensions = model.mean[0].length;
export const rows = range(specimens.names.length);
export const rowOf = new Map(specimens.names.map((name, row) => [name, row]));

/** The shape at these scores, which are in standard deviations. */
export function shapeAt(scores) {
  const deform = (shape, score, mode) =>
    score ? shape.map((point, index) => add(point, model.modes[mode][index], score)) : shape;
  return scores.reduce(deform, model.mean);
}

/** A specimen's landmarks as they were placed, in its own coordinates. */
export function placedLandmarks(row) {
  const bytes = Uint8Array.from(atob(specimens.landmarks[row]), (byte) => byte.charCodeAt(0));
  const steps = new (specimens.bits === 16 ? Uint16Array : Uint32Array)(bytes.buffer);
  const [step, ...corner] = specimens.boxes[row];
  return model.mean.map((_, index) => add(corner, steps.subarray(index * dimensions), step));
}

/** Whether the model filled a landmark in, because it was missing or cut off. */
export const isEstimated = (row, index) =>
  specimens.estimated[row]?.some(([first, end]) => first <= index && index < end);

export const modeName = (mode) => `PC${mode + 1} (${(100 * model.shares[mode]).toFixed(1)}%)`;
