// The shape beside the morphospace, and the sliders that set it.

import { byId, element } from "./dom.js";
import { Figure } from "./figure.js";
import { numberText } from "./items.js";
import { loadPortrait, portraitMarks } from "./portrait.js";
import { shapeStyle, model, modeName, palette, shapeAt, specimens } from "./study.js";
import { savePoints } from "./table.js";
import { distance, largest } from "./vectors.js";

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
  const extremes = [-2, 2].flatMap((score) => [
    shapeAt([score]),
    shapeAt([0, score].slice(0, MEAN.scores.length)),
  ]);
  const fullScale = largest(differencesOf(shapeAt([3])));
  const figure = new Figure(byId("shape"), () => shapeDrawing(extremes.flat(), fullScale));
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
    value.textContent = `${numberText(Number(shownPlace().scores[mode].toFixed(1)))} SD`;
  };
  return { line: element("label", {}, element("span", {}, modeName(mode)), input, value), update };
}

const differencesOf = (points) => points.map((point, index) => distance(point, model.mean[index]));

function shapeDrawing(extent, fullScale) {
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
  const drawing = { name: "shape", panels: [{ marks }], extent, aspect: 0.86 };
  if (!byId("differences").checked) return drawing;
  const values = differencesOf(points).map((length) => length / fullScale);
  Object.assign(shape, shapeStyle.heat, { points, values });
  const key = { title: "Distance from the mean", stops: shape.stops, low: 0, high: fullScale };
  return { ...drawing, key };
}
