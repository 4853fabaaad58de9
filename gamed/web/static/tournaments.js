// The page that lists the tournaments.

import { get, keepUpdating, path } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { ago, empty, heading, table, words } from "./parts.js";

export async function show(main) {
  const list = h("section.card");
  put(main, h(".stack", heading("Tournaments"), list));
  await keepUpdating(async () => {
    const { tournaments } = await get("/api/tournaments");
    refresh(list, tournaments.length ? table([
      ["Tournament", (tournament) => h("a", { href: path`/tournament/${tournament.name}` }, tournament.name)],
      ["State", (tournament) => h("span.pill", { class: tournament.state === "running" && "live" }, tournament.state)],
      ["Game", (tournament) => tournament.game], ["Format", (tournament) => words(tournament.format), "roomy"],
      ["Entrants", (tournament) => tournament.entrants, "number roomy"], ["Started", (tournament) => ago(tournament.started), "number"],
    ], tournaments) : empty("No tournament has been run here."));
  }, 5000);
}
