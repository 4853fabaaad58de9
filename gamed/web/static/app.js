// Chooses the page to draw. The first part of the path names the page's module, and that module
// exports show(main, ...the other parts of the path).

import { get, keepUpdating, Refusal } from "./api.js";
import { h, put } from "./dom.js";
import { seatReminders } from "./kept_seats.js";
import { heading, sentence } from "./parts.js";

// The daemon sends this script for any path. These are the ones that web/routes/pages.py has a page
// for, with * for a part that varies.
const PAGES = [
  "",
  "arena/*",
  "lobby/*",
  "match/*",
  "matches",
  "play/*",
  "player/*",
  "player/*/*",
  "projector",
  "submit/*",
  "tournament/*",
  "tournaments",
];
const CHECK_CONNECTION_MS = 10000;

const main = document.getElementById("main");
const [first, ...parts] = location.pathname.split("/").filter(Boolean);

document
  .querySelector(`nav a[href="/${CSS.escape(first ?? "")}"]`)
  ?.setAttribute("aria-current", "page");
main.before(...seatReminders());
// Even a page that has nothing to ask for should say when the daemon can't be reached.
keepUpdating(() => get("/api/login"), CHECK_CONNECTION_MS);
try {
  const shape = [first, ...parts.map(() => "*")].join("/");
  if (!PAGES.includes(shape)) throw new Refusal("there is no such page");
  const page = await import(`./${first ?? "home"}.js`);
  await page.show(main, ...parts.map(decodeURIComponent));
} catch (error) {
  if (!(error instanceof Refusal || error instanceof URIError)) throw error;
  const why = error instanceof Refusal ? error.message : "there is no such page";
  put(
    main,
    h(
      ".stack",
      heading("Nothing to show"),
      h("p", sentence(why)),
      h("a", { href: "/" }, "Back to the arenas"),
    ),
  );
}
