import { get, path, query } from "./api.js";
import { ratingHistory } from "./charts.js";
import { h, put } from "./dom.js";
import { card, duration, empty, heading, matchTable, playerLink, rating, table, words } from "./parts.js";

export async function show(main, arena, name) {
  const kind = new URLSearchParams(location.search).get("kind");
  const [player, { matches }] = await Promise.all([
    get(path`/api/players/${arena}/${name}` + query({ kind })), get(`/api/matches${query({ arena, player: name, limit: 10 })}`)]);
  const tile = (title, ...value) => h(".card", h("h3", title), h("b", value));
  const losses = Object.entries(player.losses_by_reason);
  const bar = (count) => {
    const element = h(".bar");
    element.style.width = `${(100 * count) / losses[0][1]}px`;
    return element;
  };
  const times = player.answer_ms;
  put(main, h(".stack", heading(name, h("span.pill", player.kind), h("a.soft", { href: path`/arena/${arena}` }, arena)),
    h(".tiles", tile("Rating", player.matches ? [Math.round(player.rating), rating(player)[1]] : "–"),
      tile("W–D–L, rated", `${player.wins}–${player.draws}–${player.losses}`), tile("Median answer", duration(times.p50)),
      tile("99th percentile", duration(times.p99)), tile("Slowest answer", duration(times.max))),
    h(".split",
      h(".stack", card("Rating and uncertainty", player.history.length ? ratingHistory(player.history) : empty("No rated matches yet.")),
        card("Latest matches", matchTable(matches, { arena: false }), h("a.small", { href: `/matches${query({ arena, player: name })}` }, "All matches"))),
      h(".stack",
        card("Losses by reason, rated or not", losses.length
          ? table([["Reason", ([reason]) => words(reason)], ["", ([, count]) => bar(count)], ["Losses", ([, count]) => count, "number"]], losses)
          : empty("It has never lost.")),
        card("Head to head", player.head_to_head.length
          ? table([["Opponent", (met) => playerLink(arena, met)], ["W–D–L", (met) => `${met.wins}–${met.draws}–${met.losses}`, "number"]], player.head_to_head)
          : empty("No rated matches yet."))))));
}
