// The files that carry corrections to the next run, and the commands that take them.

import { rerunCommand, trainCommand, transferCommand } from "./commands.js";
import { button, byId, element } from "./dom.js";
import { editEvents, edits, isExcluded, landmarksOf, movedOn, namedOn } from "./edits.js";
import { isEstimated, model, placedLandmarks, rowOf, rows, specimens, study } from "./study.js";
import { savePoints, saveTable } from "./table.js";

const listed = (table, labelOf = (key) => key) =>
  [...table].flatMap(([name, points]) => [...points].map(([key, at]) => [name, labelOf(key), at]));

/** A landmark that an anchor already holds keeps that anchor's label. */
function anchorLabel(index) {
  const label = model.labels[index];
  return /^\d+$/.test(label) ? `landmark ${label}` : label;
}

function automaticAnchors() {
  const all = [...listed(edits.named), ...listed(edits.moved, anchorLabel)];
  return [...new Map(all.map((point) => [JSON.stringify(point.slice(0, 2)), point])).values()];
}

/** A doubtful fit is no example to learn from, until it has been corrected. */
const isExample = (row) => !isExcluded(row) && (!specimens.doubts[row] || movedOn(row).size > 0);

const everyLandmark = () =>
  rows
    .filter(isExample)
    .flatMap((row) =>
      landmarksOf(row).map((point, index) => [specimens.names[row], model.labels[index], point]),
    );

/** The files that are worth saving now, each with its writer, and the commands to run next. */
function nextSteps() {
  const [named, moved] = [listed(edits.named).length, listed(edits.moved).length];
  const files = new Map();
  const offer = (file, points) => files.set(file, () => savePoints(file, points()));
  const options = [];
  if (study.fitted) offer("corrected.csv", everyLandmark);
  else if (moved || (study.automatic && named)) {
    const given = () => listed(edits.moved, (index) => model.labels[index]);
    offer("anchors.csv", study.automatic ? automaticAnchors : given);
    options.push("--anchors", "anchors.csv");
  }
  if (!study.fitted && edits.excluded.size) {
    const names = [...edits.excluded].map((name) => [name]);
    files.set("exclude.csv", () => saveTable("exclude.csv", ["specimen"], names));
    options.push("--exclude", "exclude.csv");
  }
  const commands = options.length ? [rerunCommand(options)] : [];
  if (study.fitted) commands.push(trainCommand("corrected.csv"));
  if (named) {
    const file = study.automatic ? "anchors.csv" : "named.csv";
    if (!study.automatic) offer(file, () => listed(edits.named));
    commands.push(transferCommand(file));
  }
  return { files, commands, named, moved };
}

export function startSaving() {
  let unsaved = new Set();
  const show = () => {
    const { files, commands, named, moved } = nextSteps();
    const counts = { named, moved, excluded: edits.excluded.size };
    const done = Object.entries(counts).filter(([, count]) => count);
    const saver = ([file, write]) => {
      const save = () => (write(), unsaved.delete(file));
      return button(`Save ${file}`, save, { className: "main" });
    };
    byId("tally").textContent = done.map(([what, count]) => `${count} ${what}`).join(", ");
    byId("files").replaceChildren(...[...files].map(saver));
    byId("commands").replaceChildren(...commands.map((line) => element("code", {}, line)));
    byId("next-steps").hidden = !files.size;
    byId("no-corrections").hidden = files.size > 0;
    return new Set(files.keys());
  };
  editEvents.addEventListener("change", () => (unsaved = show()));
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
  show();
}
