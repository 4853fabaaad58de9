// The page that lists matches, with filters.

import { get, keepUpdating, query } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { empty, field, heading, matchTable } from "./parts.js";

export async function show(main) {
  const { arena, player, kind, status, before } = Object.fromEntries(new URLSearchParams(location.search));
  const filters = { arena, player, kind: player && kind, status };
  const { arenas } = await get("/api/arenas");
  const choice = (key, chosen, values) => h("select", { name: key, onchange: (event) => event.target.form.submit() },
    h("option", { value: "" }, "any"), [...new Set([...values, chosen].filter(Boolean))].map((value) => h("option", { selected: value === chosen }, value)));
  const list = h("section.card.stack");
  put(main, h(".stack", heading("Matches"),
    h("form.row.low", field("Arena", choice("arena", arena, arenas.map((each) => each.name))),
      field("Status", choice("status", status, ["live", "finished", "aborted"])),
      field("Player", h("input", { name: "player", type: "search", value: player, placeholder: "exact name" })),
      player && field("Playing as", choice("kind", kind, ["account", "guest", "house"])), h("button", "Filter")),
    list));
  await keepUpdating(async () => {
    const { matches, next } = await get(`/api/matches${query({ ...filters, before })}`);
    refresh(list, matches.length || !(arena || player || status) ? matchTable(matches) : empty("No match fits that."),
      (next || before) && h(".row", before && h("a.button", { href: query(filters) }, "Newest"),
        next && h("a.button", { href: query({ ...filters, before: next }) }, "Older")));
  }, 4000);
}
