// What the workbench adds to the report: tests to run, and files to take away.

import { byId, download } from "../script/dom.js";
import { post, request, serverEvents, watch } from "./server.js";
import { startStatus } from "./status.js";

startStatus();
watch(() => ({}));
serverEvents.addEventListener("view", ({ detail: { edition, running } }) => {
  if (!running && edition !== Number(byId("asking").dataset.edition)) location.reload();
});

const quoted = (column) => (/^[\p{L}_][\p{L}\d_]*$/u.test(column) ? column : `\`${column}\``);

byId("columns").onchange = byId("interactions").onchange = () => {
  const ticked = [...byId("columns").querySelectorAll(":checked")].map((box) => quoted(box.value));
  byId("formula").value = ticked.join(byId("interactions").checked ? "*" : "+");
};

byId("test").onsubmit = (event) => {
  event.preventDefault();
  post("update", Object.fromEntries(new FormData(event.target)));
};

byId("table").onchange = ({ target: { files } }) => {
  if (files.length)
    request(`groups?name=${encodeURIComponent(files[0].name)}`, { method: "POST", body: files[0] });
};

for (const button of byId("downloads").children) {
  button.onclick = async () => {
    button.disabled = true;
    const response = await request(`download/${button.value}`);
    if (response) download(button.value, await response.blob());
    byId("about-download").textContent = JSON.parse(response?.headers.get("Remarks") ?? "[]").join(
      " ",
    );
    button.disabled = false;
  };
}
