// The strip that shows long work, outdated results and whatever was refused.

import { byId, element } from "../script/dom.js";
import { post, serverEvents } from "./server.js";

const SHOWN_FOR = 7000; // milliseconds

export function startStatus() {
  let timer;
  serverEvents.addEventListener("refused", ({ detail }) => {
    Object.assign(byId("refusal"), { hidden: false, textContent: sentence(detail) });
    clearTimeout(timer);
    timer = setTimeout(() => (byId("refusal").hidden = true), SHOWN_FOR);
  });
  serverEvents.addEventListener("view", ({ detail }) => show(detail));
  byId("stop").onclick = () => post("stop");
  byId("update").onclick = () => post("update");
}

export const sentence = (words) => words.replace(/^[a-z]+\b(?![\w./-])/, capitalised);
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

function show({ progress, running, outdated, remarks }) {
  const [task, done, total] = progress ?? [];
  byId("working").hidden = !progress;
  byId("task").textContent = total ? `${task}: ${done} of ${total}` : task;
  if (total) byId("progress").value = done / total;
  else byId("progress").removeAttribute("value");
  byId("outdated").hidden = !outdated || running;
  byId("remarks").replaceChildren(...remarks.map((remark) => element("p", {}, sentence(remark))));
}
