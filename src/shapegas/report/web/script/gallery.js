// The specimens, worst first, a page at a time.

import { paint } from "./canvas.js";
import { atRest, button, byId, element, fillSelect, oncePerFrame } from "./dom.js";
import { screenSharpness } from "./figure.js";
import { layOut } from "./layout.js";
import { specimenDrawing } from "./specimen.js";
import { rows, specimens } from "./study.js";
import { viewEvents } from "./view.js";

const TILES = 25;

const FILTERS = {
  "All specimens": () => true,
  "To check": (row) => specimens.doubts[row],
  Mirrored: (row) => specimens.mirrored[row],
  "Left out": (row) => !specimens.included[row],
  Corrected: (row) => specimens.corrected[row],
};

export function paintSpecimen(canvas, row, width) {
  canvas.dataset.row = row;
  const again = () => canvas.dataset.row === String(row) && paintSpecimen(canvas, row, width);
  paint(canvas, layOut(specimenDrawing(row, width), width, screenSharpness()), again);
}

export function badgesOf(row) {
  const badges = {
    check: specimens.doubts[row],
    mirrored: specimens.mirrored[row],
    excluded: !specimens.included[row],
    corrected: specimens.corrected[row],
  };
  const names = Object.keys(badges).filter((name) => badges[name]);
  return names.map((name) => element("span", { className: `badge ${name}` }, name));
}

/** `open` is called with the row of a chosen tile. Gives a function that marks a row as open. */
export function startGallery(open) {
  let [page, current, listed] = [0, 0, rows];

  const fillTile = (tile, row) => {
    const picture = element("canvas");
    const name = element("bdi", { title: specimens.names[row] }, specimens.names[row]);
    const match = element("span", { className: "number" }, specimens.matches[row]);
    paintSpecimen(picture, row, 132);
    tile.dataset.row = row;
    tile.replaceChildren(
      picture,
      name,
      match,
      element("span", { className: "badges" }, ...badgesOf(row)),
    );
    return tile;
  };
  const markCurrent = () => {
    for (const tile of byId("tiles").children)
      tile.ariaCurrent = tile.dataset.row === String(current);
  };
  const showPage = (number) => {
    page = number;
    const [first, last] = [page * TILES, Math.min(listed.length, (page + 1) * TILES)];
    const tiles = listed.slice(first, last).map((row) =>
      fillTile(
        button("", () => open(row)),
        row,
      ),
    );
    const [from, to, all] = [first + 1, last, listed.length].map((n) => n.toLocaleString("en"));
    byId("tiles").replaceChildren(...tiles);
    byId("page-number").textContent = listed.length ? `${from}–${to} of ${all}` : "None";
    byId("earlier-page").disabled = page === 0;
    byId("later-page").disabled = last === listed.length;
    markCurrent();
  };
  const filter = () => {
    const passes = Object.values(FILTERS)[byId("filter").value];
    const wanted = byId("search").value.trim().toLowerCase();
    listed = rows.filter(
      (row) => passes(row) && specimens.names[row].toLowerCase().includes(wanted),
    );
    showPage(0);
  };
  const refreshTiles = () => {
    for (const tile of byId("tiles").children) fillTile(tile, Number(tile.dataset.row));
  };

  fillSelect(byId("filter"), Object.keys(FILTERS));
  byId("filter").onchange = byId("search").oninput = oncePerFrame(filter);
  byId("earlier-page").onclick = () => showPage(page - 1);
  byId("later-page").onclick = () => showPage(page + 1);
  const stepTo = (step) =>
    open(listed.at((listed.indexOf(current) + step) % listed.length) ?? current);
  byId("earlier-specimen").onclick = () => stepTo(-1);
  byId("later-specimen").onclick = () => stepTo(1);
  viewEvents.addEventListener("change", atRest(refreshTiles));
  filter();

  return (row) => {
    current = row;
    const home = Math.floor(listed.indexOf(row) / TILES);
    if (home >= 0 && home !== page) showPage(home);
    markCurrent();
  };
}
