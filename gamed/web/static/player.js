// The page of one player: its rating, its matches, its opponents and why it lost.

import { get, path, query } from "./api.js";
import { ratingHistory } from "./charts.js";
import { h, put } from "./dom.js";
import { card, duration, empty, heading, isGuest, matchTable, playerLink, playerTitle, rating, table, UNPROTECTED, words } from "./parts.js";

export async function show(main, arena, name) {
  const kind = new URLSearchParams(location.search).get("kind");
  const player = await get(path`/api/players/${arena}/${name}` + query({ kind }));
  const filters = { arena, player: name, kind: player.kind };
  const { matches } = await get(`/api/matches${query({ ...filters, limit: 10 })}`);
  const [guest, entrant] = [isGuest(player, player), player.tournament && player.kind === "guest"];
  const note = guest ? `${UNPROTECTED} These results may be those of several people.`
    : player.kind === "account" && !player.tournament && "An account's rating, score and head to head count only its matches against other accounts.";
  const tile = (title, ...value) => h(".card", h("h3", title), h("b", value));
  const losses = Object.entries(player.losses_by_reason);
  const bar = (count) => {
    const element = h(".bar");
    element.style.width = `${(100 * count) / losses[0][1]}px`;
    return element;
  };
  const times = player.answer_ms;
  put(main, h(".stack", heading(name, h("span.pill", entrant ? "entrant" : player.kind),
    h("a.soft", { href: player.tournament ? path`/tournament/${arena}` : path`/arena/${arena}` }, arena)),
    note && h("p.soft", note),
    h(".tiles", tile("Rating", player.matches ? [Math.round(player.rating), rating(player)[1]] : "–"),
      tile("W–D–L, rated", `${player.wins}–${player.draws}–${player.losses}`), tile("Median answer", duration(times.p50)),
      tile("99th percentile", duration(times.p99)), tile("Slowest answer", duration(times.max))),
    h(".split",
      h(".stack", card("Rating and uncertainty", player.history.length ? ratingHistory(player.history) : empty("No rated matches yet.")),
        card("Latest matches", matchTable(matches, { arena: false }), h("a.small", { href: `/matches${query(filters)}` }, "All matches"))),
      h(".stack",
        card("Losses by reason, rated or not", losses.length
          ? table([["Reason", ([reason]) => words(reason)], ["", ([, count]) => bar(count)], ["Losses", ([, count]) => count, "number"]], losses)
          : empty("It has never lost.")),
        card("Head to head", player.head_to_head.length
          ? table([["Opponent", (opponent) => playerLink(arena, opponent)], ["W–D–L", (opponent) => `${opponent.wins}–${opponent.draws}–${opponent.losses}`, "number"]], player.head_to_head)
          : empty("No rated matches yet."))))));
  document.title = `${playerTitle(player, player)} · gamed`;
}
