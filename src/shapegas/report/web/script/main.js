// Starts each part of the page.

import { startChecking } from "./checking.js";
import { byId } from "./dom.js";
import { startExplorer } from "./explorer.js";
import { Figure } from "./figure.js";
import { startMorphospace } from "./morphospace.js";
import { isServed, model, rowOf, specimens, study } from "./study.js";
import { flipView } from "./view.js";

const inTheWorkbench = (row) => location.assign(`./#${encodeURIComponent(specimens.names[row])}`);
const openSpecimen = isServed ? inTheWorkbench : startChecking();
if (model.modes.length) {
  startExplorer();
  startMorphospace(openSpecimen);
}

// The figures of plates.py. One that has several variants has a list to choose from.
document.querySelectorAll(".plate").forEach((plate, number) => {
  const choice = plate.querySelector("select");
  const describe = () => study.plates[number][choice?.selectedIndex ?? 0];
  const figure = new Figure(plate.querySelector("canvas"), describe).offerDownloads();
  if (!describe().axes) figure.allowTurning().followView();
  choice?.addEventListener("change", figure.redraw);
});

for (const link of document.querySelectorAll("button.specimen")) {
  link.disabled = !rowOf.has(link.value);
  link.onclick = () => {
    openSpecimen(rowOf.get(link.value));
    byId("specimen")?.focus();
  };
}

byId("flip")?.addEventListener("click", flipView);
byId("copy-methods").onclick = async ({ target }) => {
  getSelection().selectAllChildren(byId("methods-text"));
  await navigator.clipboard.writeText(byId("methods-text").innerText);
  target.textContent = "Copied";
};
