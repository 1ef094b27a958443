// The section in which specimens are checked: the gallery, the editor, and the controls under it.

import { byId, fillSelect } from "./dom.js";
import { Editor, ZOOM_STEP } from "./editor.js";
import { canUndo, edit, editEvents, edits, isExcluded, undo } from "./edits.js";
import { Figure } from "./figure.js";
import { badgesOf, startGallery } from "./gallery.js";
import { isChanged, nameSelection, revertSelection, selectedPoint } from "./selection.js";
import { shapeStyle, model, palette, specimens } from "./study.js";

/** Gives a function that opens a specimen. */
export function startChecking() {
  const editor = new Editor(byId("specimen"), (naming) => {
    showControls(editor.selection);
    byId("point-name").value = editor.selection.label ?? "";
    if (naming) byId("point-name").focus({ preventScroll: true });
  });
  const guide = new Figure(byId("guide"), () => guideDrawing(editor.selection.index)).followView();
  editor.figure.drawn = guide.redraw;
  const markOpen = startGallery(open);

  function open(row) {
    editor.open(row);
    markOpen(row);
    byId("specimen").scrollIntoView({ block: "nearest" });
  }

  fillSelect(byId("landmark"), ["Landmark…", ...model.labels]);
  byId("landmark").onchange = ({ target }) => {
    editor.select(target.selectedIndex ? { index: target.selectedIndex - 1 } : {});
  };
  byId("naming").onsubmit = (event) => {
    event.preventDefault();
    const label = byId("point-name").value.trim();
    if (!label) return;
    nameSelection(editor.selection, label);
    editor.select({ label });
    byId("specimen").focus({ preventScroll: true });
  };
  byId("exclude").onchange = ({ target }) => {
    const name = specimens.names[editor.selection.row];
    edit(() => (target.checked ? edits.excluded.add(name) : edits.excluded.delete(name)));
  };
  byId("revert").onclick = () => revertSelection(editor.selection);
  byId("undo").onclick = undo;
  byId("zoom-in").onclick = () => editor.zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => editor.zoomBy(1 / ZOOM_STEP);
  byId("check").onkeydown = ({ key, ctrlKey, metaKey, target }) => {
    if (key === "z" && (ctrlKey || metaKey) && !target.matches("input") && canUndo()) undo();
  };
  editEvents.addEventListener("change", () => showControls(editor.selection));
  editor.open(0);
  return open;
}

function showControls(selection) {
  const { row, index, label } = selection;
  const labels = new Set([...edits.named.values()].flatMap((points) => [...points.keys()]));
  byId("specimen-name").textContent = specimens.names[row];
  byId("specimen-badges").replaceChildren(...badgesOf(row));
  byId("specimen-note").textContent = specimens.notes[specimens.noteCodes[row]];
  byId("known-names").replaceChildren(...[...labels].map((known) => new Option(known)));
  byId("landmark").selectedIndex = (index ?? -1) + 1;
  byId("point-name").disabled = byId("name-it").disabled = !selectedPoint(selection);
  byId("revert").textContent = label === undefined ? "Put back" : "Remove";
  byId("revert").disabled = !isChanged(selection);
  byId("exclude").checked = isExcluded(row);
  byId("undo").disabled = !canUndo();
}

/** The mean in the same colours, which shows where the selected landmark belongs. */
function guideDrawing(index) {
  const shape = { ...shapeStyle.along, points: model.mean, size: 2.2, dots: shapeStyle.guessed ? 2.5 : 0 };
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
