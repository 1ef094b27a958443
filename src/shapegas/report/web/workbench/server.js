// Talking to the server. Requests go one at a time, so that each sees what the last one did.

const POLL = 150; // milliseconds
const GONE = "The workbench has ended. Your edits are saved: start it again with shapegas open.";

export const serverEvents = new EventTarget();
const announce = (type, detail) => serverEvents.dispatchEvent(new CustomEvent(type, { detail }));

let queue = Promise.resolve();
export const inTurn = (work) => (queue = queue.then(work).catch(reportError));

/** The response; or null, once the reason has been announced. */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (response?.ok) return response;
  announce("refused", response?.status === 409 ? (await response.json()).error : failure(response));
  return null;
}

const failure = (response) =>
  response && response.status !== 403 ? `That failed (error ${response.status}).` : GONE;

export const post = (path, content = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(content),
  });

/** Announces each "view" for what is `asked`. Gives a function that fetches one at once. */
export function watch(asked) {
  let version;
  const look = async (known) => {
    const response = await post("view", { ...asked(), version: known });
    if (response?.status !== 200) return;
    const view = await response.json();
    version = view.version;
    announce("view", view);
  };
  const poll = async () => {
    await inTurn(() => look(version));
    setTimeout(poll, document.hidden ? 10 * POLL : POLL);
  };
  poll();
  return () => look(undefined);
}
