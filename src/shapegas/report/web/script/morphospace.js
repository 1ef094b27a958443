// Any two components against each other, with the shapes that lie across them.

import { ARROWS, STEPS, byId, fillSelect, pointerIn } from "./dom.js";
import { placeEvents, places, setPlaces, withScores } from "./explorer.js";
import { Figure } from "./figure.js";
import { paintSpecimen } from "./gallery.js";
import { extentOf, shapeFrame } from "./layout.js";
import { markItems } from "./marks.js";
import { RIMS } from "./rims.js";
import { shapeStyle, model, modeName, palette, rows, shapeAt, specimens, study } from "./study.js";
import { add, boxOf, nearest, range } from "./vectors.js";
import { modelView } from "./view.js";

const MOST_NAMED = 300;

const chosenColouring = () => study.colourings[byId("colouring").value];
const chosenModes = () => ["x-mode", "y-mode"].map((id) => Number(byId(id).value));
const plottedRows = () => rows.filter((row) => specimens.included[row] || byId("left-out").checked);

// A model of one mode has no second axis, so everything lies at 0 on it.
const inChart = (scores, modes) => modes.map((m) => (scores[m] ?? 0) * (model.deviations[m] ?? 0));

function scoresAt(point, modes) {
  const known = modes.map((mode, axis) => [mode, point[axis] / model.deviations[mode]]);
  return Object.fromEntries(known.filter(([mode]) => mode < model.modes.length));
}

export function startMorphospace(openSpecimen) {
  const names = model.modes.map((_, mode) => modeName(mode));
  fillSelect(byId("x-mode"), names);
  fillSelect(byId("y-mode"), names.length > 1 ? names : [...names, "None"]);
  fillSelect(
    byId("colouring"),
    study.colourings.map(({ name }) => name),
  );
  byId("y-mode").value = 1;
  byId("colouring").onchange = offerGroups;
  offerGroups();
  const figure = new Figure(byId("space"), morphospaceDrawing).followView().offerDownloads();
  byId("space-controls").onchange = figure.redraw;

  let dots = [];
  const onScreen = (scores) => figure.frame.project(inChart(scores, chosenModes()));
  const showRings = () => {
    const { chosen, pointedAt } = places;
    moveTo(
      byId("chosen-ring"),
      (chosen.row >= 0 || chosen.scores.some(Boolean)) && onScreen(chosen.scores),
    );
    showCard(pointedAt?.row, pointedAt && onScreen(pointedAt.scores), figure.sheet.width);
  };
  figure.drawn = () => {
    dots = plottedRows().map((row) => Object.assign(onScreen(specimens.scores[row]), { row }));
    showRings();
  };
  placeEvents.addEventListener("change", showRings);

  const specimenAt = (row) => ({ row, scores: specimens.scores[row] });
  const freeAt = (spot) => withScores(scoresAt(figure.frame.locate(spot), chosenModes()));
  const placeAt = (event) => {
    const [spot, [x, y, width, height]] = [pointerIn(event), figure.frame.box];
    if (spot[0] < x || spot[0] > x + width || spot[1] < y || spot[1] > y + height) return null;
    const dot = dots[nearest(dots, spot, dots.length > 1000 ? 4 : 9)];
    return dot ? specimenAt(dot.row) : freeAt(spot);
  };
  Object.assign(figure.canvas, {
    onpointermove: (event) => setPlaces({ pointedAt: placeAt(event) }),
    onpointerleave: () => setPlaces({ pointedAt: null }),
    onblur: () => setPlaces({ pointedAt: null }),
    onclick: (event) => setPlaces({ chosen: placeAt(event) ?? places.chosen }),
    ondblclick: () => places.chosen.row >= 0 && openSpecimen(places.chosen.row),
    onkeydown(event) {
      const { row, scores } = places.chosen;
      if (ARROWS[event.key]) {
        setPlaces({
          chosen: freeAt(add(onScreen(scores), ARROWS[event.key], 12)),
          pointedAt: null,
        });
      } else if (STEPS[event.key] && dots.length) {
        const leftToRight = dots.toSorted((a, b) => a[0] - b[0]).map((dot) => dot.row);
        const next = leftToRight.at((leftToRight.indexOf(row) + STEPS[event.key]) % dots.length);
        setPlaces({ chosen: specimenAt(next), pointedAt: specimenAt(next) });
      } else if (event.key === "Enter" && row >= 0) openSpecimen(row);
      else return;
      event.preventDefault();
    },
  });
}

function offerGroups() {
  const labels = chosenColouring().classes.flatMap(({ label }) => label || []);
  fillSelect(byId("picked"), ["all", ...labels]);
  byId("picked").parentElement.hidden = byId("around").parentElement.hidden = !labels.length;
}

function moveTo(overlay, spot) {
  overlay.hidden = !spot;
  if (spot) overlay.style.translate = `${spot[0]}px ${spot[1]}px`;
}

/** The specimen under the pointer, on the side of it that has room. */
function showCard(row, spot, width) {
  const there = row !== undefined;
  moveTo(byId("pointed-ring"), there && spot);
  moveTo(
    byId("card"),
    there && add(spot, [spot[0] > width / 2 ? -164 : 14, spot[1] > 200 ? -190 : 14]),
  );
  if (!there) return;
  const groups = study.colourings.map(({ classes, codes }) => classes[codes[row]].label);
  byId("card-name").textContent = specimens.names[row];
  byId("card-groups").textContent = groups.filter(Boolean).slice(0, 3).join(" · ");
  paintSpecimen(byId("card-picture"), row, 148);
}

function morphospaceDrawing(width) {
  const modes = chosenModes();
  const { classes, codes, key } = chosenColouring();
  const picked = byId("picked").selectedIndex - 1;
  const isFaded = (code) => picked >= 0 && code !== picked;
  const plotted = plottedRows();
  const points = plotted.map((row) => inChart(specimens.scores[row], modes));
  const usual = [-2, 2].map((score) =>
    inChart(
      model.modes.map(() => score),
      modes,
    ),
  );
  const rims = classes.flatMap(({ label, fill }, code) => {
    const own = points.filter(
      (_, n) => codes[plotted[n]] === code && specimens.included[plotted[n]],
    );
    const rim = label && !isFaded(code) && RIMS[byId("around").value]?.(own);
    const line = { kind: "lines", points: [rim] };
    return rim
      ? [
          { ...line, fill, opacity: 0.1 },
          { ...line, colour: fill },
        ]
      : [];
  });
  const named = byId("names").checked ? plotted.filter((row) => !isFaded(codes[row])) : [];
  const names = {
    kind: "labels",
    points: named.slice(0, MOST_NAMED).map((row) => inChart(specimens.scores[row], modes)),
    labels: named.map((row) => specimens.names[row]),
  };
  const { middle, half } = boxOf([...points, ...usual, ...rims.flatMap((rim) => rim.points[0])]);
  const axes = modes.map((mode, axis) => ({
    label: mode < model.modes.length ? modeName(mode) : "",
    low: middle[axis] - 1.12 * half[axis],
    high: middle[axis] + 1.12 * half[axis],
  }));
  const size = Math.max(1.6, Math.min(5, 13 / plotted.length ** 0.22));
  const dots = plotted.map((row, index) => {
    const { colour, fill, symbol } = classes[codes[row]];
    const style = specimens.included[row] ? { colour: size > 3 && colour, fill } : { colour: fill };
    return {
      kind: "dots",
      points: [points[index]],
      size,
      symbol,
      opacity: isFaded(codes[row]) ? 0.15 : size > 3 ? 1 : 0.65,
      ...style,
    };
  });
  const cross = {
    kind: "lines",
    points: [
      [
        [-9, 0],
        [9, 0],
      ],
      [
        [0, -9],
        [0, 9],
      ],
    ],
    colour: palette.faint,
  };
  const backdrop = byId("small-shapes").checked ? (frame) => smallShapes(frame, modes) : null;
  const aspect = width < 520 ? 1 : 0.72;
  return {
    name: "morphospace",
    axes,
    aspect,
    equal: true,
    key,
    backdrop,
    panels: [{ marks: [cross, ...rims, ...dots, names] }],
  };
}

function smallShapes({ box: [left, top, width, height], locate, sharpness }, modes) {
  const columns = Math.max(3, Math.round(width / (shapeStyle.faces.length ? 130 : 95)));
  const lines = Math.round((columns * height) / width);
  const [across, down] = [width / columns, height / lines];
  const cells = range(columns * lines).map((cell) => {
    const [x, y] = [left + across * (cell % columns), top + down * Math.floor(cell / columns)];
    const scores = Object.assign([], scoresAt(locate([x + across / 2, y + down / 2]), modes));
    return { box: [x, y, across, down], points: shapeAt(scores) };
  });
  const extent = extentOf(
    cells.flatMap(({ points }) => points),
    modelView(),
  );
  return cells.flatMap(({ box, points }) =>
    markItems(
      { ...shapeStyle.small, points },
      shapeFrame(extent, modelView(), box, { zoom: 0.96, sharpness }),
    ),
  );
}
