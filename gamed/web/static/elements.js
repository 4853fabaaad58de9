// The general building blocks of the pages: headings, cards, tables and text to be copied.

import { h, put } from "./dom.js";

const COPIED_MS = 1500;

export const name = (text) => h("bdi", text);
export const empty = (text) => h("p.empty", text);
export const remark = (...content) => h("p.soft.small", content);
export const card = (title, ...children) =>
  h("section.card.stack.tight", { "data-key": title }, h("h2.label", title), children);
/** Text that only a screen reader is given. */
export const unseen = (text) => h("span.unseen", text);

export function heading(title, ...beside) {
  document.title = `${title} · gamed`;
  return h(".row", h("h1", name(title)), beside);
}

async function copy({ currentTarget: button }) {
  const code = button.previousElementSibling;
  // Browsers offer navigator.clipboard only over https and on localhost. Elsewhere the selected
  // text is copied.
  getSelection().selectAllChildren(code);
  const isWritten = await navigator.clipboard?.writeText(code.textContent).then(
    () => true,
    () => false,
  );
  put(button, isWritten || document.execCommand("copy") ? "Copied" : "Selected");
  setTimeout(() => put(button, "Copy"), COPIED_MS);
}

export const copyable = (text) =>
  h(
    ".copy",
    h("code", text),
    h("button", { type: "button", "data-keep": true, onclick: copy }, "Copy"),
  );

export function connectLine(arena) {
  const { port, tls } = arena.ports[0] ?? {};
  const host = location.hostname.replace(/[[\]]/g, "");
  return (
    port &&
    copyable(
      tls ? `openssl s_client -quiet ${location.hostname}:${port}` : `telnet ${host} ${port}`,
    )
  );
}

/**
 * Makes a table. Each column is given as [title, row => content, classes], or as false to leave it
 * out. `keyOf` tells the rows apart when the table is refreshed.
 */
export function table(columns, rows, keyOf = (row) => row.id ?? row.name) {
  const shown = columns.filter(Boolean);
  const titles = shown.map(([title, , classes]) =>
    h("th", { class: classes, scope: "col" }, title),
  );
  const line = (row) =>
    h(
      "tr",
      { "data-key": keyOf(row) },
      shown.map(([, show, classes]) => h("td", { class: classes }, show(row))),
    );
  return h(".scroll", h("table", h("thead", h("tr", titles)), h("tbody", rows.map(line))));
}
