// Chooses the page to draw. The first part of the path names the page's module, and that module
// exports show(main, ...the other parts of the path).

import { Refusal } from "./api.js";
import { h, put } from "./dom.js";
import { heading } from "./parts.js";

const main = document.getElementById("main");
const [first, ...parts] = location.pathname.split("/").filter(Boolean);

document.querySelector(`nav a[href="/${CSS.escape(first ?? "")}"]`)?.setAttribute("aria-current", "page");
try {
  const page = await import(`./${first ?? "home"}.js`);
  await page.show(main, ...parts.map(decodeURIComponent));
} catch (error) {
  if (!(error instanceof Refusal || error instanceof URIError)) throw error;
  const sentence = `${error.message[0].toUpperCase()}${error.message.slice(1)}.`;
  put(main, h(".stack", heading("Nothing to show"), h("p", sentence), h("a", { href: "/" }, "Back to the arenas")));
}
