// The page of one arena: its ladder, its latest matches, its settings and how to connect.

import { arenaNamed, games, get, keepUpdating, path, query } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { arenaButtons } from "./buttons.js";
import { card, connectLine, copyable, heading, ladder, matchTable } from "./parts.js";

export async function show(main, name) {
  const search = new URLSearchParams(location.search);
  const [offset, kind] = [Math.max(0, parseInt(search.get("offset")) || 0), search.get("kind")];
  const [arena, catalogue] = await Promise.all([arenaNamed(name), games()]);
  const [standings, latest] = [h(".stack"), h("")];
  await keepUpdating(async () => {
    const [{ players, next }, { matches }] = await Promise.all([
      get(path`/api/leaderboard/${name}` + query({ limit: 100, offset, kind })), get(path`/api/matches?arena=${name}&limit=10`)]);
    refresh(standings, ladder(name, players), next && h("a", { href: query({ offset: next, kind }) }, "The next 100"));
    refresh(latest, matchTable(matches, { arena: false }));
  });
  const setting = (value) => (value === null ? "none" : typeof value === "object" ? JSON.stringify(value) : String(value));
  const port = arena?.ports[0];
  put(main, h(".stack", h(".row.apart", heading(name, arena && h("span.pill", arena.title)), arena && arenaButtons(arena, catalogue.games[arena.game])),
    h(arena ? ".split" : "",
      h(".stack", arena?.rated !== false && card("Ladder", standings),
        card("Latest matches", latest, h("a.small", { href: path`/matches?arena=${name}` }, "All matches"))),
      arena && h(".stack",
        port && card("Connect", connectLine(arena), h("p.soft.small", "Then type /help. For a bot that speaks on stdin and stdout:"),
          copyable(`gamed connect ${location.hostname}:${port.port}${port.tls ? " --tls" : ""} -- python3 bot.py`)),
        card("Settings", h("ul.lines.small", Object.entries(arena.settings).map(([key, value]) =>
          h("li", h("span.soft", key), h("code", setting(value).slice(0, 34))))), h("p.soft.small", "Times are in seconds."))))));
}
