// What this tab is looking at. The edits themselves live on the server, which decides what they do.

import { inTurn, post, serverEvents, watch } from "./server.js";

/**
 * `key` is the selected point. `tool` has a `name`, and what has been `picked` with it so far.
 * `held` is a point on its way, until the server has it; `cursor` is the keyboard's crosshair.
 */
export const ui = {
  open: decodeURIComponent(location.hash.slice(1)) || null,
  filter: "",
  search: "",
  page: null,
  key: "",
  tool: null,
  held: null,
  cursor: null,
  closeUps: false,
  view: null,
};

export const uiEvents = new EventTarget();

export function change(changes) {
  Object.assign(ui, changes);
  uiEvents.dispatchEvent(new Event("change"));
}

serverEvents.addEventListener("view", ({ detail: view }) => {
  for (const specimen of [view.open ?? { points: [] }, ...view.tiles]) {
    const points = specimen.points.map(([key, label, place, state]) => ({
      key,
      label,
      place,
      state,
    }));
    Object.assign(specimen, { points, edition: view.edition });
  }
  const open = view.open?.name ?? null;
  if (open && open !== ui.view?.open?.name)
    history.replaceState(null, "", `#${encodeURIComponent(open.toWellFormed())}`);
  change({ view, open });
});

const look = watch(() => {
  const { open, filter, search, page, key } = ui;
  return { open, filter, search, page, key };
});

/** `choose` gives the changes, once all earlier requests are done. */
export const lookAt = (choose) =>
  inTurn(() => {
    Object.assign(ui, choose(ui.view));
    return look();
  });

/** On the open specimen, unless another is named. `then` is called if it was accepted. */
export const act = (action, details = {}, then = () => {}) =>
  inTurn(async () => {
    if (await post("edit", { action, specimen: ui.open, ...details })) then();
    await look();
  });

export function move(specimen, key, place) {
  const held = { name: specimen.name, key, place };
  change({ held });
  act("move", { specimen: specimen.name, key, place }).then(
    () => ui.held === held && change({ held: null }),
  );
}

/** With any point that is on its way. */
export const pointsOf = ({ name, points }) =>
  points.map((point) =>
    ui.held?.name === name && ui.held.key === point.key
      ? { ...point, place: ui.held.place, state: "placed" }
      : point,
  );

export const selectedOn = (specimen) => pointsOf(specimen).find(({ key }) => key === ui.key);
