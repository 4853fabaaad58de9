// The ways to submit a bot: by dropping or choosing files, by a URL, and from a terminal.

import { path, query, Refusal, send, upload } from "./api.js";
import { h, put } from "./dom.js";
import { asOneFile, chosenFiles, droppedFiles, withoutClutter } from "./folders.js";
import { copyable, field, form, name, remark } from "./parts.js";

/** `onReceived` is called after each submission. */
export function submitting(tournament, onReceived) {
  const { largest_file: largest, urls } = tournament.submissions;
  const address = path`/api/tournaments/${tournament.name}/submissions`;
  const [status, error] = [h("p", { role: "status" }), h("p.error", { role: "alert" })];
  const received = (what, { version }) => {
    put(status, what, ` was received. It is version ${version}, and its verdict is below.`);
    return onReceived();
  };
  const sendFiles = async (reading) => {
    put(error);
    try {
      const file = await handIn(await reading, largest);
      put(status, "Sending ", name(file.name), "…");
      await received(name(file.name), await upload(address + query({ filename: file.name }), file));
    } catch (refusal) {
      put(status);
      put(error, refusal.message);
    }
  };
  const sendUrl = async (fields) => received("The URL", await send("POST", address, fields));
  const urlField = field(
    "Or the URL of your bot's server",
    h("input", { name: "url", required: true, inputmode: "url" }),
    true,
  );
  return [
    dropZone(sendFiles),
    urls && form(sendUrl, h(".row.low", urlField, h("button", "Submit the URL"))),
    status,
    error,
    remark("From a terminal, in your bot's folder:"),
    copyable(command(tournament.name)),
  ];
}

function handIn(given, largest) {
  const files = withoutClutter(given);
  if (!files.length) throw new Refusal("That has no file to send.");
  const size = files.reduce((sum, file) => sum + file.input.size, 0);
  if (size > largest)
    throw new Refusal(
      `That is larger than the ${+(largest / 2 ** 20).toFixed(2)} MiB that a hand-in may be.`,
    );
  return asOneFile(files);
}

function dropZone(sendFiles) {
  const onchange = async ({ target }) => {
    if (!target.files.length) return;
    await sendFiles(chosenFiles(target));
    target.value = ""; // This lets the same file be chosen again after it has been edited.
  };
  const chooser = (label, attributes) =>
    h("label.button", label, h("input", { type: "file", ...attributes, onchange }));
  const zone = h(
    ".drop",
    h("b", "Drop your bot here"),
    h("span.soft.small", "One source file, a folder, a zip or a tar.gz"),
    h(
      ".row",
      chooser("Choose a file", { multiple: true }),
      chooser("Choose a folder", { webkitdirectory: true }),
    ),
  );
  // A file that is dropped beside the zone would otherwise take the place of the page.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (zone.contains(event.target)) sendFiles(droppedFiles(event.dataTransfer));
  });
  return zone;
}

function command(id) {
  const isLocal = /^(localhost|127\.|\[::1)/.test(location.hostname);
  const noTls = location.protocol === "http:" && !isLocal ? " --no-tls" : "";
  return `gamed submit ${location.origin}${path`/tournament/${id}`} . --token-file token.txt${noTls}`;
}
