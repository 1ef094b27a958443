// The marks of drawing.py, as items. Once a surface is drawn in a frame, it hides what is behind it.

import { colourAt, image, marker, path, text } from "./items.js";
import { shapeStyle, palette } from "./study.js";
import { renderSurface } from "./surface.js";
import { subtract } from "./vectors.js";

const SUNKEN = 10; // pixels by which a point may lie under a surface and still show

export const markItems = (mark, frame) =>
  PAINTERS[mark.kind]({ size: 1, opacity: 1, ...mark }, frame);

export const shows = (frame, place) => !frame.depthAt || place[2] > frame.depthAt(place) - SUNKEN;

const PAINTERS = {
  lines({ points, colour, fill, size, opacity }, frame) {
    const lines = points.map((line) => line.map(frame.project));
    const seen = lines.filter((line) => line.some((place) => shows(frame, place)));
    return seen.map((line) => path(line, { stroke: colour, fill, width: size, opacity }));
  },

  dots({ points, colour, fill, size, opacity, symbol, onTop }, frame) {
    const seen = points.map(frame.project).filter((place) => onTop || shows(frame, place));
    return seen.map((place) => marker(place, size, { stroke: colour, fill, opacity }, symbol));
  },

  labels: ({ points, labels }, frame) =>
    points
      .map(frame.project)
      .map(([x, y], index) => text(labels[index], x + 6, y - 4, { align: 0, size: 10 })),

  picture({ points, pixels, smooth }, frame) {
    const [first, last] = points.map(frame.project);
    return [image(pixels, [...first, ...subtract(last, first)], smooth)];
  },

  shape(mark, frame) {
    const places = mark.points.map(frame.project);
    if (!shapeStyle.faces.length) return [...outline(mark, places), ...landmarkDots(mark, places)];
    const { item, depthAt } = renderSurface(mark, places, frame);
    frame.depthAt = depthAt;
    const dots = {
      kind: "dots",
      points: mark.points,
      fill: palette.ink,
      size: mark.dots,
      opacity: 0.6,
    };
    return [item, ...(mark.dots ? markItems(dots, frame) : [])];
  },
};

function outline({ colour, fill, size, values, stops }, places) {
  const line = (run, style) =>
    path(
      run.map((index) => places[index]),
      style,
    );
  if (shapeStyle.guessed)
    return shapeStyle.runs.map((run) => line(run, { stroke: colour, opacity: 0.5 }));
  return shapeStyle.runs.flatMap((run) => {
    const style = { width: size, fill: run[0] === run.at(-1) && fill };
    if (!values) return [line(run, { ...style, stroke: colour })];
    const steps = run.slice(1).map((to, step) => {
      return line([run[step], to], { width: size, stroke: colourAt(stops, values[to]) });
    });
    return [line(run, style), ...steps];
  });
}

function landmarkDots({ dots, colour, values, stops, rim, hollow }, places) {
  if (!dots) return [];
  const items = places.map((place, index) => {
    const own = values ? colourAt(stops, values[index]) : colour;
    const style = hollow?.[index] ? { fill: "#ffffff", stroke: own } : { fill: own, stroke: rim };
    return marker(place, dots, { ...style, width: hollow?.[index] ? 1.2 : 0.7, depth: place[2] });
  });
  return items.sort((a, b) => a.depth - b.depth);
}
