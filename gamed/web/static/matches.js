// The page that lists matches, with filters. The filters are kept in the page's address.

import { get, keepUpdating, query, Refusal } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { empty, field, heading, matchTable, sentence } from "./parts.js";

const UPDATE_MS = 4000;
const ABOUT_THE_PLAYER = ["kind", "opponent", "lost"];

/** The filters in the address. Those that are about a player count only if one is named. */
function filtersInUrl() {
  const search = new URLSearchParams(location.search);
  const keys = [
    "arena",
    "status",
    "player",
    ...(search.get("player")?.trim() ? ABOUT_THE_PLAYER : []),
  ];
  return Object.fromEntries(keys.map((key) => [key, search.get(key)?.trim()]));
}

export async function show(main) {
  const [{ arenas }, { tournaments }] = await Promise.all([
    get("/api/arenas"),
    get("/api/tournaments"),
  ]);
  const places = [...arenas, ...tournaments].map((each) => each.name);
  const list = h("section.card.stack");
  const update = async () => {
    const asked = location.search;
    const content = await listing();
    if (asked === location.search) refresh(list, content);
  };
  put(main, h(".stack", heading("Matches"), filterForm(places, update), list));
  await keepUpdating(update, UPDATE_MS);
}

/** A change of filter loads no new page, so the focus stays where it is. */
function filterForm(places, update) {
  const filters = filtersInUrl();
  const apply = (event) => {
    event.preventDefault();
    history.replaceState(
      null,
      "",
      location.pathname + query(Object.fromEntries(new FormData(element))),
    );
    aboutThePlayer.hidden = !filtersInUrl().player;
    update();
  };
  const choice = (key, values) => {
    const options = [...new Set([...values, filters[key]])].filter(Boolean);
    return h(
      "select",
      { name: key, onchange: apply },
      h("option", { value: "" }, "any"),
      options.map((value) => h("option", { selected: value === filters[key] }, value)),
    );
  };
  const nameInput = (key) =>
    h("input", {
      name: key,
      type: "search",
      value: filters[key],
      autocapitalize: "none",
      spellcheck: "false",
    });
  const onlyLosses = h("input", {
    name: "lost",
    type: "checkbox",
    value: "true",
    checked: filters.lost === "true",
    onchange: apply,
  });
  const aboutThePlayer = h(
    ".row.low",
    { hidden: !filters.player },
    field("Playing as", choice("kind", ["account", "guest", "house"])),
    field("Against", nameInput("opponent")),
    h("label.row.check", onlyLosses, "Only its losses"),
  );
  const element = h(
    "form.row.low",
    { onsubmit: apply },
    field("Arena", choice("arena", places)),
    field("Status", choice("status", ["live", "finished", "aborted"])),
    field("Player", nameInput("player")),
    aboutThePlayer,
    h("button", "Filter"),
  );
  return element;
}

async function listing() {
  const filters = filtersInUrl();
  const before = new URLSearchParams(location.search).get("before");
  let page;
  try {
    page = await get(
      `/api/matches${query({ ...filters, before, any_case: Boolean(filters.player) })}`,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return empty(sentence(error.message));
  }
  const { matches, next, player } = page;
  const isFiltered = before || Object.values(filters).some(Boolean);
  const button = (text, start) =>
    h(
      "a.button",
      { href: `/matches${query({ ...filters, player, before: start })}`, "data-key": text },
      text,
    );
  return [
    matches.length || !isFiltered
      ? matchTable(matches, { player: player && { name: player, kind: filters.kind } })
      : empty("No match fits that."),
    (next || before) && h(".row", before && button("Newest"), next && button("Older", next)),
  ];
}
