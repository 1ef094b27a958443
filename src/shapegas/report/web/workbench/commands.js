// Every command, once: its button's words, its keys, and when it can be used.

import { ARROWS, byId, element } from "../script/dom.js";
import { add } from "../script/vectors.js";
import { inTurn, post } from "./server.js";
import { closeUpOf } from "./sheets.js";
import { bringIntoView, fit, pickAt, shift, stage, zoom } from "./stage.js";
import { act, change, lookAt, move, selectedOn, ui, uiEvents } from "./state.js";
import { TOOLS, pick, takeUp } from "./tools.js";

const ZOOM = 1.6;

const selected = () => ui.view.open && selectedOn(ui.view.open);
const isEditable = () => ui.view.open?.view;
const has = (badge) => () => ui.view.open?.badges.includes(badge);
const goTo = (choose) => () => lookAt((view) => ({ open: choose(view) ?? ui.open, page: null }));
const turnPage = (step) => () => lookAt(({ page }) => ({ page: page + step }));
const tool = (name) => ({
  run: () => takeUp(name),
  isOn: () => ui.tool?.name === name,
  can: isEditable,
});
const onSpecimen = (action, badge) => ({
  run: () => act(action),
  isOn: has(badge),
  can: isEditable,
});
const onPoint = (action) => ({ run: () => act(action, { key: ui.key }), can: selected });

const COMMANDS = {
  confirm: {
    text: "Confirm, and go on",
    keys: ["c"],
    about:
      "Confirm the named points, and open the specimen most worth a look. Among close-ups: confirm this one",
    run: confirm,
    can: isEditable,
  },
  skip: {
    text: "Skip",
    keys: ["w"],
    about: "Open the specimen most worth a look",
    run: goTo(({ worth }) => worth),
  },
  previous: {
    text: "←",
    keys: ["p"],
    about: "Previous specimen",
    run: goTo(({ around }) => around[0]),
  },
  next: { text: "→", keys: ["n"], about: "Next specimen", run: goTo(({ around }) => around[1]) },
  earlierPage: {
    text: "←",
    keys: ["PageUp"],
    about: "Previous page of specimens",
    run: turnPage(-1),
  },
  laterPage: { text: "→", keys: ["PageDown"], about: "Next page of specimens", run: turnPage(1) },
  earlierPoint: {
    keys: ["["],
    about: "Select the previous point",
    run: () => stepThroughPoints(-1),
  },
  laterPoint: { keys: ["]"], about: "Select the next point", run: () => stepThroughPoints(1) },
  arrows: {
    keys: ["Arrows"],
    about: "Move the point or the crosshair, ten pixels with Shift. With neither: pan or turn",
  },
  enter: {
    keys: ["Enter"],
    about: "Pick with the tool; or name the selected point",
    run: enter,
    can: isEditable,
  },
  escape: { keys: ["Escape"], about: "Put the tool away, or let the point go", run: escape },
  add: { text: "Add", keys: ["a"], about: "Add points", ...tool("add") },
  swap: { text: "Swap", keys: ["s"], about: "Swap two points on this specimen", ...tool("swap") },
  missing: {
    text: "Missing",
    keys: ["m"],
    about: "This specimen lacks the point",
    ...onPoint("mark_missing"),
    isOn: () => selected()?.state === "missing",
  },
  putBack: {
    text: "Put back",
    keys: ["Delete", "Backspace"],
    about: "Take back what you did to the point here",
    ...onPoint("put_back"),
    can: () => ["placed", "missing"].includes(selected()?.state),
  },
  remove: {
    text: "Remove",
    keys: ["X"],
    about: "Remove the named point from every specimen",
    ...onPoint("remove"),
    can: () => ui.view.named.includes(ui.key),
  },
  line: { text: "Lines", keys: ["l"], about: "Draw the wireframe", ...tool("line") },
  closeUps: {
    text: "Close-ups",
    keys: ["v"],
    about: "See the selected point on many specimens",
    run: toggleCloseUps,
    isOn: () => ui.closeUps,
    can: () => ui.view.open?.points.length,
  },
  flip: {
    text: "Flip",
    keys: ["f"],
    about: "It is of the other side than shapegas thinks",
    ...onSpecimen("flip", "flipped"),
  },
  exclude: {
    text: "Exclude",
    keys: ["x"],
    about: "Leave it out of the model and the tests",
    ...onSpecimen("exclude", "excluded"),
  },
  keep: {
    text: "Keep",
    keys: ["k"],
    about: "Keep it in, whatever the checks say",
    ...onSpecimen("keep", "kept"),
  },
  object: {
    text: "Object",
    keys: ["o"],
    about: "Draw a box round the right object, or take it away",
    ...tool("object"),
    run: pointAtObject,
    can: () => isEditable() && ui.view.arePhotos,
  },
  scale: {
    text: "Scale",
    keys: ["r"],
    about: "Set the scale from a known length",
    ...tool("scale"),
  },
  zoomIn: { text: "+", keys: ["+", "="], about: "Zoom in", run: () => zoom(ZOOM) },
  zoomOut: { text: "−", keys: ["-"], about: "Zoom out", run: () => zoom(1 / ZOOM) },
  fit: { text: "Fit", keys: ["0"], about: "Show the specimen, or the whole photo", run: fit },
  undo: {
    text: "Undo",
    keys: ["Ctrl+z"],
    about: "Undo",
    run: () => act("undo"),
    isDimmed: () => !ui.view.canUndo,
  },
  redo: {
    text: "Redo",
    keys: ["Ctrl+Z", "Ctrl+y"],
    about: "Redo",
    run: () => act("redo"),
    isDimmed: () => !ui.view.canRedo,
  },
  update: { keys: ["u"], about: "Update the results", run: () => inTurn(() => post("update")) },
  help: { text: "Keys", keys: ["?"], about: "This list", run: () => byId("help").showModal() },
};

const keyName = (key) => key.replace(/(^|\+)([A-Z])$/, "$1Shift+$2");

export function startCommands() {
  const buttons = [...document.querySelectorAll("[data-command]")].map((button) => {
    const command = COMMANDS[button.dataset.command];
    const title = `${command.about} (${keyName(command.keys[0])})`;
    Object.assign(button, { textContent: command.text, title });
    if (command.text.length === 1) button.ariaLabel = command.about;
    button.onclick = () => {
      stage.canvas.focus({ preventScroll: true });
      command.run();
    };
    return [button, command];
  });
  uiEvents.addEventListener("change", () => {
    for (const [button, { can, isOn, isDimmed }] of ui.view ? buttons : []) {
      button.disabled = Boolean((can && !can()) || isDimmed?.());
      if (isOn) button.ariaPressed = Boolean(isOn());
    }
  });
  const rows = Object.values(COMMANDS).map(({ keys, about }) =>
    element(
      "tr",
      {},
      element("td", {}, element("kbd", {}, keyName(keys[0]))),
      element("td", {}, about),
    ),
  );
  byId("help")
    .querySelector("tbody")
    .append(...rows);
  document.onkeydown = typed;
}

function typed(event) {
  const { key, shiftKey, ctrlKey, metaKey, altKey, target } = event;
  const isTyping = target.matches("input, select") || document.querySelector("dialog[open]");
  if (!ui.view || isTyping || (key === "Enter" && target.matches("button, a"))) return;
  const cased = /^[a-z]$/i.test(key) ? key[shiftKey ? "toUpperCase" : "toLowerCase"]() : key;
  const name = (ctrlKey || metaKey) && !altKey ? `Ctrl+${cased}` : cased; // AltGr types brackets
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(name));
  if (!command && !(ARROWS[name] && !altKey)) return;
  event.preventDefault();
  if (!command) arrow(ARROWS[name], shiftKey);
  else if (command.can?.() ?? !command.can) command.run();
}

function arrow(direction, far) {
  const scene = ui.closeUps ? closeUpOf(ui.open) : stage;
  const [point, step] = [selected(), add([0, 0], direction, far ? 10 : 1)];
  if (!scene?.camera) return;
  if (ui.tool && !TOOLS[ui.tool.name].picksPoints) {
    change({ cursor: add(ui.cursor ?? scene.camera.middle.slice(0, 2), step) });
  } else if (point && !ui.tool) {
    const spot = point.place ? scene.camera.projection()(point.place) : scene.camera.middle;
    const place = scene.pointAt(add(spot.slice(0, 2), step), point.place);
    if (place) move(ui.view.open, point.key, place);
  } else shift(add([0, 0], direction, 15), far);
}

function stepThroughPoints(step) {
  const { points = [] } = ui.view.open ?? {};
  const at = points.findIndex(({ key }) => key === ui.key);
  const point = points.at((at < 0 ? Math.min(step, 0) : at + step) % points.length);
  if (point?.place && stage.camera) bringIntoView(point.place);
  change({ key: point?.key ?? "" });
  if (ui.closeUps) lookAt(() => ({}));
}

function enter() {
  if (!ui.tool) {
    byId("label").focus();
    byId("label").select();
  } else if (!TOOLS[ui.tool.name].picksPoints) pickAt(ui.cursor ?? stage.camera.middle.slice(0, 2));
  else if (ui.key) pick(ui.key);
}

function escape() {
  change(ui.tool ? { tool: null, cursor: null } : ui.closeUps ? { closeUps: false } : { key: "" });
}

function confirm() {
  change({ tool: null });
  act("confirm", ui.closeUps ? { key: ui.key } : {});
  goTo(({ worth, around }) => (ui.closeUps ? around[1] : worth))();
}

function toggleCloseUps() {
  change({
    closeUps: !ui.closeUps,
    tool: null,
    key: selected()?.key ?? ui.view.open.points[0].key,
  });
  lookAt(() => ({}));
}

function pointAtObject() {
  if (ui.view.open.box) act("point_at_object");
  else takeUp("object");
}
