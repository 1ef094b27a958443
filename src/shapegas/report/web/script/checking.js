// The section in which specimens are checked: the gallery, the viewer, and the controls under it.

import { byId, fillSelect } from "./dom.js";
import { Figure } from "./figure.js";
import { badgesOf, startGallery } from "./gallery.js";
import { numberText } from "./items.js";
import { shapeStyle, model, palette, specimens } from "./study.js";
import { Viewer, ZOOM_STEP } from "./viewer.js";

/** Gives a function that opens a specimen. */
export function startChecking() {
  const viewer = new Viewer(byId("specimen"), () => showControls(viewer));
  const guide = new Figure(byId("guide"), () => guideDrawing(viewer.index)).followView();
  viewer.figure.drawn = guide.redraw;
  const markOpen = startGallery(open);
  function open(row) {
    viewer.open(row);
    markOpen(row);
    byId("specimen").scrollIntoView({ block: "nearest" });
  }

  fillSelect(byId("landmark"), ["Landmark…", ...model.labels]);
  byId("landmark").onchange = ({ target }) => viewer.select(target.selectedIndex - 1);
  byId("zoom-in").onclick = () => viewer.zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => viewer.zoomBy(1 / ZOOM_STEP);
  viewer.open(0);
  return open;
}

function showControls({ row, index, point = [] }) {
  const coordinates = point.map((value) => numberText(Number(value.toPrecision(5))));
  byId("specimen-name").textContent = specimens.names[row];
  byId("specimen-badges").replaceChildren(...badgesOf(row));
  byId("specimen-note").textContent = specimens.notes[specimens.noteCodes[row]];
  byId("landmark").selectedIndex = index + 1;
  byId("coordinates").textContent = coordinates.join(", ");
}

/** The mean in the same colours, which shows where the selected landmark belongs. */
function guideDrawing(index) {
  const shape = {
    ...shapeStyle.along,
    points: model.mean,
    size: 2.2,
    dots: shapeStyle.guessed ? 2.5 : 0,
  };
  const ring = {
    kind: "dots",
    points: index >= 0 ? [model.mean[index]] : [],
    size: 4,
    onTop: true,
  };
  return {
    panels: [{ marks: [shape, { ...ring, colour: palette.ink, fill: "#ffffff" }] }],
    aspect: 1,
  };
}
