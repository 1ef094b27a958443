// A drawing, laid out at a width. The resulting sheet has its items, and a frame for each panel:
// `project` takes a point to the screen, and `locate` takes it back.

import { layOutChart } from "./chart.js";
import { LINE_HEIGHT, clipped, text, wrapped } from "./items.js";
import { layOutKey } from "./key.js";
import { markItems } from "./marks.js";
import { add, boxOf, clamp, distance, largest, subtract, transform, transpose } from "./vectors.js";
import { modelView } from "./view.js";

const TALLEST_PANEL = 400;

/** `sharpness` is the number of the device's pixels to one of the sheet's. */
export function layOut(drawing, width, sharpness) {
  const sheet = (drawing.axes ? layOutChart : layOutShapes)(drawing, width, sharpness);
  const key = layOutKey(drawing.key, width, sheet.height);
  const items = sheet.items.concat(key.items);
  return { ...sheet, items, width, height: sheet.height + key.height, sharpness };
}

/** All panels share one scale. */
function layOutShapes(drawing, width, sharpness) {
  const { panels, columns: most = 1, narrowest = 1, view = modelView() } = drawing;
  const everything = () => panels.flatMap(({ marks }) => marks.flatMap(pointsOf));
  const extent = extentOf(drawing.extent ?? everything(), view);
  const columns = clamp(Math.floor(width / narrowest), 1, Math.min(most, panels.length));
  const across = width / columns;
  const natural = across * clamp(extent.half[1] / extent.half[0], 0.4, 1.3);
  const down = drawing.aspect ? across * drawing.aspect : Math.min(natural, TALLEST_PANEL);
  const titles = panels.map(({ title }) => (title ? wrapped(title, across - 6) : []));
  const titleLines = largest(titles.map((lines) => lines.length));
  const heading = titleLines && 9 + LINE_HEIGHT * titleLines;
  const frames = [];
  const items = panels.flatMap(({ marks }, index) => {
    const x = across * (index % columns);
    const y = (down + heading) * Math.floor(index / columns) + heading;
    const box = [x, y, across, down];
    const frame = (frames[index] = shapeFrame(extent, view, box, { ...drawing, sharpness }));
    const body = clipped(
      box,
      marks.flatMap((mark) => markItems(mark, frame)),
    );
    const upwards = titles[index].toReversed();
    return [body, ...upwards.map((line, n) => text(line, x + across / 2, y - 5 - LINE_HEIGHT * n))];
  });
  return { items, frames, height: (down + heading) * Math.ceil(panels.length / columns) };
}

const pointsOf = (mark) => (mark.kind === "lines" ? mark.points.flat() : mark.points);

/** What must fit in a panel: in 3D a ball, so that turning a shape does not change its scale. */
export function extentOf(points, view) {
  const { middle, half } = boxOf(points);
  if (view.length === 2) return { middle, half };
  const radius = largest(points.map((point) => distance(point, middle)));
  return { middle, half: [radius, radius] };
}

export function shapeFrame({ middle, half }, view, box, { zoom = 1, pan = [0, 0], sharpness }) {
  const [x, y, width, height] = box;
  const scale = 0.455 * zoom * Math.min(width / half[0], height / half[1]);
  const origin = [x + width / 2 + pan[0], y + height / 2 + pan[1], 0];
  const toScreen = view.map((row, axis) => row.map((value) => value * (axis === 1 ? -1 : 1)));
  const back = transpose(toScreen);
  return {
    box,
    sharpness,
    project: (point) =>
      transform(toScreen, subtract(point, middle)).map(
        (value, axis) => origin[axis] + scale * value,
      ),
    locate: (place) => add(middle, transform(back, subtract(place, origin)), 1 / scale),
  };
}
