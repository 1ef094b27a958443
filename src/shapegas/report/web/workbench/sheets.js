// The two sheets of small pictures: the list of specimens, and the close-ups of one point.

import { byId, element, fillSelect, pointerIn } from "../script/dom.js";
import { boxOf, clamp } from "../script/vectors.js";
import { Camera } from "./camera.js";
import { Scene, framing } from "./scene.js";
import { dragPoint } from "./stage.js";
import { lookAt, move, pointsOf, selectedOn, ui, uiEvents } from "./state.js";

const CLOSE = 0.2; // of a specimen's diagonal, across a close-up

export const badgesOf = ({ badges }) =>
  badges.map((name) => element("span", { className: `badge ${name}` }, name));

export const openSpecimen = (name) => lookAt(() => ({ open: name, page: null }));

class Sheet {
  cells = [];

  constructor(home, tag, frame, detail) {
    Object.assign(this, { home, tag, frame, detail });
  }

  /** A cell is drawn again only if what it shows has changed. `moment` says when to frame it anew. */
  show(specimens, moment) {
    while (this.cells.length < specimens.length) this.cells.push(this.newCell());
    this.cells.forEach((cell, n) => {
      const specimen = specimens[n];
      cell.tile.hidden = !specimen;
      if (!specimen) return;
      if (specimen.name === ui.open && this.current !== ui.open) this.reveal(cell.tile);
      cell.tile.ariaCurrent = specimen.name === ui.open;
      const content = JSON.stringify([
        specimen,
        pointsOf(specimen),
        ui.view.lines.length,
        moment(specimen),
      ]);
      if (content === cell.content) return;
      cell.scene.show(specimen, moment(specimen) !== cell.moment);
      Object.assign(cell, { content, moment: moment(specimen) });
      cell.name.textContent = specimen.name;
      cell.tile.title = specimen.note;
      cell.badges.replaceChildren(...badgesOf(specimen));
    });
  }

  /** Within the sheet, without scrolling the page. */
  reveal({ offsetTop, offsetHeight }) {
    const { home } = this;
    home.scrollTop = clamp(home.scrollTop, offsetTop + offsetHeight - home.clientHeight, offsetTop);
    this.current = ui.open;
  }

  newCell() {
    const [canvas, name] = [element("canvas"), element("bdi")];
    const badges = element("span", { className: "badges" });
    const tile = element(this.tag, { className: "tile" }, canvas, name, badges);
    const scene = new Scene(canvas, this.frame, this.detail);
    tile.onclick = () => openSpecimen(scene.specimen.name);
    if (this.detail === "close-up")
      canvas.onpointerdown = (press) => scene.camera && pressed(scene, press);
    this.home.append(tile);
    return { tile, name, badges, scene };
  }
}

const list = new Sheet(byId("tiles"), "button", framing, "tile");
const closeUps = new Sheet(byId("close-ups"), "div", closeUp, "close-up");

export const closeUpOf = (name) =>
  closeUps.cells.find(({ tile, scene }) => !tile.hidden && scene.specimen.name === name)?.scene;

export function startSheets() {
  const filter = () =>
    lookAt(({ filters }) => ({
      filter: filters[byId("filter").value],
      search: byId("search").value,
      page: 0,
    }));
  byId("filter").onchange = byId("search").oninput = filter;
  uiEvents.addEventListener("change", () => ui.view && show(ui.view));
}

function show({ tiles, filters, span }) {
  const [first, last, all] = span.map((count) => count.toLocaleString("en"));
  if (!byId("filter").length) fillSelect(byId("filter"), filters);
  byId("span").textContent = span[2] ? `${first}–${last} of ${all}` : "None";
  byId("close-ups").hidden = !ui.closeUps;
  byId("stage").style.opacity = ui.closeUps ? 0 : 1; // it keeps the keyboard's focus
  list.show(tiles, ({ points }) => points.filter(({ place }) => place).length);
  if (ui.closeUps) closeUps.show(tiles, followed);
}

/** A close-up follows its point while that is predicted, and then stands still. */
const lastFollowed = new Map();
function followed(specimen) {
  const point = selectedOn(specimen);
  const earlier = lastFollowed.get(specimen.name);
  if (point?.state !== "placed" || earlier?.key !== ui.key) lastFollowed.set(specimen.name, point);
  return JSON.stringify([ui.key, lastFollowed.get(specimen.name)?.place]);
}

function closeUp(canvas, specimen) {
  const place = selectedOn(specimen)?.place;
  if (!place) return framing(canvas, specimen);
  const places = specimen.points.flatMap((point) => (point.place ? [point.place] : []));
  const diagonal = 2 * Math.hypot(...boxOf(places).half) || specimen.photo?.size[0] || 1;
  return new Camera(
    canvas,
    facing(specimen, place, places),
    place,
    canvas.clientWidth / (CLOSE * diagonal),
  );
}

/** A scan is seen from the side that the point is on. */
function facing({ view }, place, places) {
  if (view.length === 2) return view;
  const { middle } = boxOf(places);
  const near = view[2].reduce((sum, value, axis) => sum + value * (place[axis] - middle[axis]), 0);
  return near >= 0
    ? view
    : view.map((row, axis) => (axis === 1 ? row : row.map((value) => -value)));
}

/** A click puts the point there. */
function pressed(scene, press) {
  const { specimen } = scene;
  const point = scene.places.find(({ key }) => key === ui.key);
  const put = (spot) => {
    const place = scene.pointAt(spot, point?.place);
    if (place && selectedOn(specimen)) move(specimen, ui.key, place);
  };
  if (point) dragPoint(scene, press, point, put);
  else put(pointerIn(press));
}
