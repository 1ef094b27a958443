// The words around the picture: the specimen's name, its points, and what to do next.

import { byId, element } from "../script/dom.js";
import { inTurn, post } from "./server.js";
import { badgesOf } from "./sheets.js";
import { bringIntoView, stage } from "./stage.js";
import { act, change, lookAt, pointsOf, selectedOn, ui, uiEvents } from "./state.js";
import { sentence } from "./status.js";
import { TOOLS } from "./tools.js";

const MOST_ROWS = 600;
let listed = "";

export function startPanel() {
  uiEvents.addEventListener("change", () => ui.view && show(ui.view));
  byId("naming").onsubmit = (event) => {
    event.preventDefault();
    stage.canvas.focus({ preventScroll: true });
  };
  // Whether Enter or a click elsewhere ends the typing, the name is kept.
  let [naming, before] = ["", ""];
  byId("label").onfocus = ({ target }) => ([naming, before] = [ui.key, target.value]);
  byId("label").onblur = ({ target }) => {
    const [key, label] = [naming, target.value.trim().replace(/\s+/g, " ")];
    if (label && label !== before)
      act("rename", { key, label }, () => ui.key === key && (ui.key = label));
  };
  byId("label").onkeydown = ({ key, target }) => {
    if (key !== "Escape") return;
    target.value = before;
    change({ tool: null });
    stage.canvas.focus({ preventScroll: true });
  };
  for (const button of document.querySelectorAll("[data-route]")) {
    button.onclick = () => inTurn(() => post("update", button.dataset));
  }
}

function show(view) {
  const { open, kind, running, arePhotos, canTrain } = view;
  const [automatic, named] = document.querySelectorAll("[data-route]");
  Object.assign(automatic, {
    hidden: !arePhotos || !["", "examples"].includes(kind),
    disabled: running,
  });
  Object.assign(named, {
    hidden: !arePhotos || kind === "examples",
    disabled: running || !canTrain,
  });
  named.classList.toggle("main", canTrain && !kind);
  byId("to-results").hidden = !kind;
  byId("commands").textContent = view.commands.length
    ? `Last run:\n${view.commands.join("\n")}`
    : "";
  byId("hint").textContent = hintFor(view);
  if (!open) return;

  const [scale, unit] = open.scale ?? [];
  byId("name").textContent = open.name;
  byId("badges").replaceChildren(...badgesOf(open));
  byId("note").textContent = view.problem || sentence(open.note);
  byId("scale-text").textContent = scale
    ? `Scale: ${Number(scale.toPrecision(4))} ${unit} a ${open.photo ? "pixel" : "unit"}`
    : "";
  if (document.activeElement !== byId("label"))
    Object.assign(byId("label"), {
      value: selectedOn(open)?.label ?? "",
      disabled: !selectedOn(open),
    });
  showPoints(pointsOf(open));
}

function hintFor({ open, named, kind, running }) {
  if (!open)
    return running
      ? "The specimens will appear once they have landmarks."
      : "Press u to try again.";
  if (ui.closeUps)
    return "Click where the point belongs. c confirms the marked one and goes on; [ and ] change the point.";
  const hint = ui.tool && TOOLS[ui.tool.name].hints[ui.tool.picked.length];
  if (!kind && named.length < 3)
    return `Name three points or more, and they appear on every photo. ${hint || "Press Add."}`;
  if (hint) return hint;
  if (selectedOn(open) && !selectedOn(open).place) return "Click where this point belongs.";
  if (named.length)
    return "Drag any point that is wrong, then confirm. Only what you place or confirm teaches the rest.";
  return kind === "landmarks"
    ? "Drag any point that is wrong."
    : "Select a landmark to drag it, or add points of your own.";
}

function showPoints(points) {
  const at = points.findIndex(({ key }) => key === ui.key);
  const shown = points.slice(Math.max(at - MOST_ROWS + 1, 0)).slice(0, MOST_ROWS);
  const content = JSON.stringify([shown, ui.key]);
  if (content === listed) return;
  const isNew = !listed.endsWith(`${JSON.stringify(ui.key)}]`);
  listed = content;
  byId("points")
    .querySelector("tbody")
    .replaceChildren(...shown.map(rowOf));
  const row = byId("points").querySelector('[aria-selected="true"]');
  if (row && isNew) byId("points").scrollTop = row.offsetTop - byId("points").clientHeight / 2;
}

function rowOf({ key, label, place, state }) {
  const numbers = (state === "missing" ? [] : (place ?? [])).map((value) => value.toPrecision(5));
  const select = () => {
    if (place && stage.camera) bringIntoView(place);
    change({ key });
    stage.canvas.focus({ preventScroll: true });
    if (ui.closeUps) lookAt(() => ({}));
  };
  return element(
    "tr",
    { ariaSelected: key === ui.key, title: state, onclick: select },
    element("td", { className: state }, element("bdi", {}, label)),
    element("td", { className: "number" }, numbers.join(", ")),
  );
}
