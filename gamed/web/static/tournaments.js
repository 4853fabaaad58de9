// The page that lists the tournaments.

import { get, keepUpdating, path } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { ago, empty, heading, name, table, words } from "./parts.js";

const UPDATE_MS = 5000;

export async function show(main) {
  const list = h("section.card");
  put(main, h(".stack", heading("Tournaments"), list));
  await keepUpdating(async () => {
    const { tournaments } = await get("/api/tournaments");
    refresh(
      list,
      tournaments.length ? tournamentTable(tournaments) : empty("No tournament has been run here."),
    );
  }, UPDATE_MS);
}

export function statePill({ state, paused }) {
  return paused
    ? h("span.pill", "paused")
    : h("span.pill", { class: state === "running" && "live" }, state);
}

export function tournamentTable(tournaments) {
  return table(
    [
      ["Tournament", (each) => h("a", { href: path`/tournament/${each.name}` }, name(each.name))],
      ["State", statePill],
      ["Game", (each) => each.game],
      ["Format", (each) => words(each.format), "roomy"],
      ["Entrants", (each) => each.entrants, "number roomy"],
      ["Started", (each) => ago(each.started), "number roomy"],
    ],
    tournaments,
  );
}
