// The tools that need something to be picked: places on the specimen, or points.

import { byId } from "../script/dom.js";
import { act, change, ui } from "./state.js";

let lastNumber = 0; // the server may not have the last point yet

export const TOOLS = {
  add: {
    hints: ["Click where the point goes, then type its name. Esc ends."],
    done([place]) {
      const taken = new Set(ui.view.open.points.map(({ label }) => label));
      let number = Math.max(ui.view.named.length, lastNumber) + 1;
      while (taken.has(`p${number}`)) number++;
      const label = `p${(lastNumber = number)}`;
      change({ key: label });
      act("add", { label, place });
      Object.assign(byId("label"), { disabled: false, value: label }).select();
      byId("label").focus({ preventScroll: true });
    },
    stays: true,
  },
  swap: {
    hints: ["Pick a point.", "Pick the point to swap it with."],
    picksPoints: true,
    done: ([key, other]) => act("swap", { key, other }),
  },
  line: {
    hints: [
      "Pick the point where a line starts.",
      "Pick the next point; again rubs a line out. Esc ends.",
    ],
    picksPoints: true,
    done([key, other]) {
      act("join", { key, other });
      change({ tool: { name: "line", picked: [other] } });
    },
    stays: true,
  },
  object: {
    hints: ["Click one corner of a box round the right object.", "Click the opposite corner."],
    done: (corners) => act("point_at_object", { corners }),
  },
  scale: {
    hints: ["Click one end of a known length.", "Click its other end."],
    done: askForLength,
  },
};

export function takeUp(name) {
  const picked = TOOLS[name].picksPoints && ui.key ? [ui.key] : [];
  const key = TOOLS[name].picksPoints ? ui.key : "";
  change({ tool: ui.tool?.name === name ? null : { name, picked }, key, closeUps: false });
}

/** A point's key, or a place. */
export function pick(what) {
  const { name, picked: earlier } = ui.tool;
  const [{ hints, done, stays }, picked] = [TOOLS[name], [...earlier, what]];
  if (what === earlier.at(-1)) return;
  if (picked.length < hints.length) return change({ tool: { name, picked } });
  change({ tool: stays ? { name, picked: [] } : null });
  done(picked);
}

function askForLength(ends) {
  const [dialog, specimen] = [byId("scaling"), ui.open];
  const { elements } = dialog.querySelector("form");
  const [length, unit, forAll] = ["length", "unit", "for_all"].map((name) =>
    elements.namedItem(name),
  );
  unit.value = ui.view.unit || "mm";
  dialog.returnValue = "";
  dialog.onclose = () => {
    const details = { specimen, ends, length: Number(length.value), unit: unit.value };
    if (dialog.returnValue) act("set_scale", { ...details, for_all: forAll.checked });
  };
  dialog.showModal();
  length.select();
}
