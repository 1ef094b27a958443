// Small helpers for the page. Text only ever enters it as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick, more = {}) =>
  element("button", { type: "button", onclick, ...more }, text);

export function fillSelect(select, texts) {
  select.replaceChildren(...texts.map((text, index) => new Option(text, index)));
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** However often it is called, `work` runs once before the next frame. */
export function oncePerFrame(work) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      work();
    });
  };
}

/** `work` waits until the calls have stopped, so that it does not slow a drag. */
export function atRest(work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 200);
  };
}

/** Right and down, for each arrow key. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Back and forward through a list. */
export const STEPS = { "[": -1, "]": 1, PageUp: -1, PageDown: 1 };

export const pointerIn = (event) => [event.offsetX, event.offsetY];

/** Follow a pressed pointer. `moved` gets its place and last step; a press alone is `clicked`. */
export function followDrag(press, moved, clicked = () => {}, dropped = () => {}) {
  const done = new AbortController();
  const listen = (type, handler) =>
    press.target.addEventListener(type, handler, { signal: done.signal });
  let [x, y] = pointerIn(press);
  let dragging = false;
  press.target.setPointerCapture(press.pointerId);
  listen("pointermove", (event) => {
    const step = [event.offsetX - x, event.offsetY - y];
    if (!dragging && Math.hypot(...step) < 3) return;
    [x, y] = pointerIn(event);
    moved([x, y], step, !dragging);
    dragging = true;
  });
  listen("pointerup", () => (dragging ? dropped() : clicked([x, y])));
  listen("lostpointercapture", () => done.abort());
}
