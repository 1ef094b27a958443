// The shape beside the morphospace, and the sliders that set it.

import { byId, element } from "./dom.js";
import { Figure } from "./figure.js";
import { numberText } from "./items.js";
import { loadPortrait, portraitMarks } from "./portrait.js";
import { shapeStyle, model, modeName, palette, shapeAt, specimens } from "./study.js";
import { savePoints } from "./table.js";
import { distance, dot, largest, subtract } from "./vectors.js";

const MEAN = { scores: model.modes.map(() => 0) };

/** A place is `scores` in standard deviations, with a `row` if it is a specimen's. */
export const places = { chosen: MEAN, pointedAt: null };
export const placeEvents = new EventTarget();
const shownPlace = () => places.pointedAt ?? places.chosen;

export function setPlaces(change) {
  Object.assign(places, change);
  placeEvents.dispatchEvent(new Event("change"));
}

export const withScores = (changes) => ({
  scores: Object.assign([...places.chosen.scores], changes),
});

function placeName({ row, scores }) {
  if (row !== undefined) return specimens.names[row];
  return scores.some(Boolean) ? "Shape at these scores" : "Mean shape";
}

export function startExplorer() {
  const corners = [-2, 2].flatMap((first) => [-2, 2].map((second) => [first, second]));
  const usual = corners.flatMap((scores) => shapeAt(scores.slice(0, MEAN.scores.length)));
  const fullScale = largest(differencesOf(shapeAt([3])).map(Math.abs));
  const figure = new Figure(byId("shape"), () => shapeDrawing(usual, fullScale));
  figure.allowTurning().followView().offerDownloads();
  const sliders = model.modes.map((_, mode) => slider(mode));
  byId("sliders").append(...sliders.map(({ line }) => line));
  const show = () => {
    for (const { update } of sliders) update();
    byId("shape-name").textContent = placeName(shownPlace());
    figure.redraw();
  };
  placeEvents.addEventListener("change", show);
  byId("differences").checked = shapeStyle.faces.length > 0;
  byId("differences").onchange = figure.redraw;
  byId("to-mean").onclick = () => setPlaces({ chosen: MEAN, pointedAt: null });
  byId("save-shape").onclick = () => {
    const [name, points] = [placeName(shownPlace()), shapeAt(shownPlace().scores)];
    savePoints(
      "shape.csv",
      points.map((point, index) => [name, model.labels[index], point]),
    );
  };
  loadPortrait(figure.redraw);
  show();
}

function slider(mode) {
  const input = element("input", { type: "range", min: -3, max: 3, step: 0.05 });
  const value = element("span", { className: "number" });
  input.oninput = () => {
    setPlaces({ chosen: withScores({ [mode]: input.valueAsNumber }), pointedAt: null });
  };
  input.ariaLabel = `${modeName(mode)}, in standard deviations`;
  const update = () => {
    input.value = shownPlace().scores[mode];
    value.textContent = scoreText(shownPlace().scores[mode]);
  };
  return { line: element("label", {}, element("span", {}, modeName(mode)), input, value), update };
}

/** On a surface, how far each landmark lies outside the mean, or inside it. */
const differencesOf = (points) =>
  points.map((point, index) =>
    shapeStyle.normals
      ? dot(subtract(point, model.mean[index]), shapeStyle.normals[index])
      : distance(point, model.mean[index]),
  );

const scoreText = (score) => `${numberText(Number(score.toFixed(1)))} SD`;

/** A saved figure must say which shape it is. */
function fullName(place) {
  const moved = place.scores.flatMap((score, n) => (score ? `PC${n + 1} ${scoreText(score)}` : []));
  return place.row === undefined && moved.length ? moved.join(", ") : placeName(place);
}

function shapeDrawing(usual, fullScale) {
  const points = shapeAt(shownPlace().scores);
  const shape = { ...shapeStyle.plain, points };
  const body = { kind: "shape", points, fill: palette.wash };
  const moves = points.map((point, index) => [model.mean[index], point]);
  const ghost = shapeStyle.runs.length ? [body, { ...shapeStyle.ghost, points: model.mean }] : [];
  const picture = portraitMarks(shownPlace().scores);
  const marks = [
    ...(picture.length ? picture : ghost),
    ...(shapeStyle.guessed ? [{ kind: "lines", points: moves, colour: palette.grey }] : []),
    shape,
  ];
  const whenSaved = { panels: [{ marks, title: fullName(shownPlace()) }] };
  const extent = [...usual, ...points];
  const drawing = { name: "shape", panels: [{ marks }], whenSaved, extent, aspect: 0.86 };
  if (!byId("differences").checked) return drawing;
  const low = shapeStyle.normals ? -fullScale : 0;
  const values = differencesOf(points).map((length) => (length - low) / (fullScale - low));
  Object.assign(shape, shapeStyle.heat, { points, values });
  const title = low ? "Inside or outside the mean" : "Distance from the mean";
  const key = { title, stops: shape.stops, low, high: fullScale };
  return { ...drawing, key };
}
