// Starts each part of the page of landmarks.

import { startCommands } from "./commands.js";
import { startPanel } from "./panel.js";
import { serverEvents } from "./server.js";
import { openSpecimen, startSheets } from "./sheets.js";
import { stage, startStage } from "./stage.js";
import { startStatus } from "./status.js";
import { takeUp } from "./tools.js";

startStatus();
startStage();
startSheets();
startPanel();
startCommands();
stage.canvas.focus();

// On new photos, the first click is to place a point.
serverEvents.addEventListener(
  "view",
  ({ detail: { kind, named, open } }) => open && !kind && !named.length && takeUp("add"),
  { once: true },
);
addEventListener("hashchange", () => openSpecimen(decodeURIComponent(location.hash.slice(1))));
