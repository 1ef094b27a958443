// One specimen on a canvas: its photo or scan, and its points, each drawn as what it is.

import { oncePerFrame } from "../script/dom.js";
import { nearest } from "../script/vectors.js";
import { Camera } from "./camera.js";
import { drawPhoto, failureOf } from "./photos.js";
import { drawScan, geometryOf } from "./scans.js";
import { pointsOf, ui } from "./state.js";

const [INK, ORANGE, BLUE, GREEN] = ["#1f2933", "#ff9d00", "#1d9bf0", "#00b386"];
const SUNKEN = 8; // pixels by which a point may lie under a scan and still show
const MOST_LABELLED = 60;

export class Scene {
  /** `frame` gives the camera for a specimen. `detail` is "tile", "close-up" or "full". */
  constructor(canvas, frame, detail = "full") {
    Object.assign(this, { canvas, frame, detail, redraw: oncePerFrame(() => this.draw()) });
    let width;
    new ResizeObserver(() => {
      this.show(this.specimen, canvas.clientWidth !== width);
      width = canvas.clientWidth;
    }).observe(canvas);
  }

  show(specimen, afresh = false) {
    const isNew =
      specimen?.name !== this.specimen?.name || specimen?.edition !== this.specimen?.edition;
    if (afresh || isNew) this.camera = null;
    this.specimen = specimen;
    this.redraw();
  }

  /** On the scan, if there is one. Off it, a point keeps the depth of the one that it is `like`. */
  pointAt(spot, like) {
    if (this.camera.view.length === 2) return this.camera.locate(spot);
    const depth = this.depthAt?.(spot);
    if (depth > -Infinity) return this.camera.locate([spot[0], spot[1], depth]);
    if (this.depthAt) return null;
    const places = this.places.map(({ spot }) => spot);
    const beside = like ? this.camera.projection()(like) : places[nearest(places, spot)];
    return this.camera.locate([spot[0], spot[1], beside?.[2] ?? 0]);
  }

  /** A named point comes before a landmark that lies as near. */
  pointNear(spot, reach) {
    const among = (points) =>
      points[
        nearest(
          points.map((point) => point.spot),
          spot,
          reach,
        )
      ];
    return among(this.places.filter(({ state }) => state !== "automatic")) ?? among(this.places);
  }

  draw() {
    const { canvas, specimen } = this;
    if (!canvas.clientWidth) return;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.scale(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
    pen.fillStyle = specimen?.photo ? "#2a3139" : "#dfe5ea";
    pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    Object.assign(this, { places: [], depthAt: null, failure: "" });
    this.camera ??= specimen?.view && this.frame(canvas, specimen);
    if (this.camera) {
      const isWhole = this.drawBackdrop(pen);
      this.drawPoints(pen);
      canvas.dataset.shown = isWhole ? specimen.name : "";
    }
    this.drawn?.(pen);
  }

  drawBackdrop(pen) {
    const { specimen, camera, redraw } = this;
    const geometry = geometryOf(specimen, redraw);
    const isSharp = !specimen.photo || drawPhoto(pen, specimen, camera, redraw);
    this.failure = failureOf(specimen) ?? geometry?.error;
    if (geometry?.vertices) this.depthAt = drawScan(pen, geometry, camera);
    for (const curve of geometry?.curves ?? [])
      stroke(pen, curve.map(camera.projection()), INK, 1.2);
    if (specimen.box)
      strokeBox(pen, [specimen.box.slice(0, 2), specimen.box.slice(2)].map(camera.projection()));
    return isSharp && (!specimen.hasGeometry || Boolean(geometry));
  }

  drawPoints(pen) {
    const project = this.camera.projection();
    const all = pointsOf(this.specimen).filter(({ place }) => place);
    const placed = all.map((point, n) => ({
      ...point,
      spot: project(point.place),
      share: n / all.length,
    }));
    const shows = ({ spot }) => !this.depthAt || spot[2] > this.depthAt(spot) - SUNKEN;
    const spots = new Map(
      placed.filter(({ state }) => state !== "missing").map(({ key, spot }) => [key, spot]),
    );
    for (const ends of ui.view.lines.map((line) => line.map((key) => spots.get(key))))
      if (ends[0] && ends[1]) stroke(pen, ends, "#56b4e9cc", 1.2);
    this.places = placed.filter(shows);
    const named = this.places.filter(({ state }) => state !== "automatic");
    const size = this.detail === "tile" ? 2.6 : named.length > MOST_LABELLED ? 3.5 : 6;
    for (const point of this.places.toReversed()) drawMarker(pen, point, size);
    if (this.detail === "tile") return;
    const selected = placed.filter(({ key }) => key === ui.key);
    for (const point of selected) ring(pen, point.spot, 12, shows(point) ? "#ffffff" : "#ffffff66");
    if (this.detail === "close-up") return;
    const labelled =
      named.length <= MOST_LABELLED ? named : all.length <= MOST_LABELLED ? this.places : [];
    for (const point of new Set([...labelled, ...selected])) drawLabel(pen, point);
  }
}

/** A camera that shows the points; or the `whole` photo, as it does if there are few of them. */
export function framing(canvas, { points, photo, view }, whole = false) {
  const places = points.flatMap(({ place }) => (place ? [place] : []));
  const isOwnWork = points.every(({ state }) => state === "placed");
  if (photo && (whole || isOwnWork || places.length < 3))
    return Camera.around(canvas, view, photo.corners, 0);
  return places.length ? Camera.around(canvas, view, places, photo ? 0.45 : 0.1) : null;
}

export function stroke(pen, spots, colour, width) {
  pen.beginPath();
  for (const [x, y] of spots) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.stroke();
}

export function strokeBox(pen, [[left, top], [right, bottom]]) {
  Object.assign(pen, { strokeStyle: ORANGE, lineWidth: 1.5 });
  pen.strokeRect(left, top, right - left, bottom - top);
}

/** With a dark edge, so that it shows on any photo. */
function outlined(pen, colour) {
  for (const style of [
    { strokeStyle: "#000000aa", lineWidth: 3.4 },
    { strokeStyle: colour, lineWidth: 1.6 },
  ])
    Object.assign(pen, style).stroke();
}

function ring(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  outlined(pen, colour);
}

export function cross(pen, [x, y], [u, v], colour) {
  pen.beginPath();
  for (const [a, b] of [
    [u, v],
    [-v, u],
  ]) {
    pen.moveTo(x - a, y - b);
    pen.lineTo(x + a, y + b);
  }
  outlined(pen, colour);
}

function drawMarker(pen, { spot, state, share }, size) {
  const [x, y] = spot;
  if (state === "missing") return cross(pen, spot, [0.8 * size, 0.8 * size], "#ffffff");
  if (state === "estimated") return ring(pen, spot, size / 2, "#ffffff");
  pen.beginPath();
  if (state === "automatic") {
    pen.arc(x, y, Math.max(size / 2.4, 1), 0, 2 * Math.PI);
    pen.fillStyle = `hsl(${250 - 330 * share} 85% 50%)`;
    return pen.fill();
  }
  if (state === "predicted") pen.arc(x, y, size, 0, 2 * Math.PI);
  else if (state === "given") pen.rect(x - 0.8 * size, y - 0.8 * size, 1.6 * size, 1.6 * size);
  else
    for (const [u, v] of [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ])
      pen.lineTo(x + 1.3 * size * u, y + 1.3 * size * v);
  pen.closePath();
  pen.fillStyle = { placed: ORANGE, given: GREEN, predicted: BLUE }[state];
  outlined(pen, pen.fillStyle);
  pen.fillRect(x - 1, y - 1, 2, 2);
}

function drawLabel(pen, { spot: [x, y], label }) {
  Object.assign(pen, { font: "12px Helvetica, Arial, sans-serif", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "#000000b0", lineWidth: 3, fillStyle: "#ffffff" });
  pen.strokeText(label, x + 11, y - 9);
  pen.fillText(label, x + 11, y - 9);
}
