// The open specimen, large, and what the pointer does on it.

import { byId, followDrag, pointerIn } from "../script/dom.js";
import { add, clamp, subtract } from "../script/vectors.js";
import { fetchAhead } from "./photos.js";
import { Scene, cross, framing, stroke, strokeBox } from "./scene.js";
import { change, move, selectedOn, ui, uiEvents } from "./state.js";
import { TOOLS, pick } from "./tools.js";

let showsWhole = false;
let pointer = null;

export const stage = new Scene(byId("stage"), (canvas, one) => framing(canvas, one, showsWhole));

export function startStage() {
  const { canvas } = stage;
  uiEvents.addEventListener("change", () => stage.show(ui.view?.open));
  stage.drawn = drawTool;
  canvas.onpointerdown = (press) => press.button === 0 && stage.camera && pressed(press);
  canvas.onpointermove = (event) => {
    pointer = pointerIn(event);
    showCoordinates(stage.camera && stage.pointAt(pointer));
    if (ui.cursor || ui.tool?.picked.length) change({ cursor: null });
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const lines = event.deltaMode ? 30 * event.deltaY : event.deltaY;
    zoom(2 ** (-clamp(lines, -50, 50) / (event.ctrlKey ? 60 : 150)), pointerIn(event));
  };
}

/** About a place on the canvas, or else the selected point. */
export function zoom(factor, spot) {
  const { camera, specimen } = stage;
  const place = camera && selectedOn(specimen)?.place;
  camera?.zoom(factor, spot ?? (place ? camera.projection()(place) : (ui.cursor ?? camera.middle)));
  stage.redraw();
}

/** The specimen, and the whole photo, by turns. */
export function fit() {
  showsWhole = !showsWhole;
  stage.show(stage.specimen, true);
}

/** Pan; or turn, in 3D. */
export function shift(step, panning) {
  if (stage.camera?.view.length === 3 && !panning) stage.camera.turn(step);
  else stage.camera?.pan(step);
  stage.redraw();
}

/** So that a point that was selected by keyboard can be seen. */
export function bringIntoView(place) {
  const { camera } = stage;
  const offset = subtract(camera.projection()(place).slice(0, 2), camera.middle);
  if (offset.some((value, axis) => Math.abs(value) > camera.middle[axis] - 20))
    camera.centre = place;
}

export function pickAt(spot) {
  const what = TOOLS[ui.tool.name].picksPoints
    ? stage.pointNear(spot, 14)?.key
    : stage.pointAt(spot);
  if (what) pick(what);
}

/** A drag moves the point under it, from where it was taken hold of. */
export function dragPoint(scene, press, point, clicked) {
  const { specimen } = scene;
  const grip = subtract(point.spot.slice(0, 2), pointerIn(press));
  let place;
  const dragged = (spot) => {
    place = scene.pointAt(add(spot, grip), point.place) ?? place;
    if (place) change({ key: point.key, held: { name: specimen.name, key: point.key, place } });
  };
  followDrag(press, dragged, clicked, () => place && move(specimen, point.key, place));
}

function pressed(press) {
  const near = stage.pointNear(pointerIn(press), press.pointerType === "touch" ? 20 : 11);
  const clicked = (spot) => {
    const unplaced = selectedOn(stage.specimen);
    if (ui.tool) pickAt(spot);
    else if (unplaced && !unplaced.place && stage.pointAt(spot))
      move(stage.specimen, ui.key, stage.pointAt(spot));
    else change({ key: near?.key ?? "" });
  };
  // Automatic landmarks cover the specimen, so one of those must be selected before it is dragged.
  if (near && (near.state !== "automatic" || near.key === ui.key))
    dragPoint(stage, press, near, clicked);
  else followDrag(press, (_, step) => shift(step, press.shiftKey), clicked);
}

function showCoordinates(place) {
  byId("readout").textContent = (place ?? []).map((value) => value.toPrecision(5)).join(", ");
}

function drawTool(pen) {
  const { camera, specimen, failure } = stage;
  if (failure) byId("note").textContent = failure;
  if (!camera) return;
  const [first] = ui.tool?.picked ?? [];
  const start =
    typeof first === "string" ? specimen.points.find(({ key }) => key === first)?.place : first;
  const ends = start &&
    (ui.cursor ?? pointer) && [camera.projection()(start), ui.cursor ?? pointer];
  if (ends && ui.tool.name === "object") strokeBox(pen, ends);
  else if (ends) stroke(pen, ends, "#ff9d00", 1.5);
  if (ui.cursor && ui.tool) cross(pen, ui.cursor, [14, 0], "#ffffff");
  if (!specimen.photo || stage.canvas.dataset.shown !== specimen.name) return;
  const width = Math.min(camera.usualScale * specimen.photo.size[0], 2 * stage.canvas.clientWidth);
  for (const next of ui.view.ahead)
    if (next.photo) fetchAhead({ ...next, edition: specimen.edition }, width);
}
