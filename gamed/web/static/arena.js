// The page of one arena: its ladder, its latest matches, its rules and how to connect.

import { arenaNamed, games, get, keepUpdating, path, query } from "./api.js";
import { arenaButtons } from "./buttons.js";
import { h, put, refresh } from "./dom.js";
import { card, connectLine, empty, heading, ladder, matchTable, remark } from "./parts.js";
import { rulesCard } from "./rules.js";

const PLAYERS_ON_A_PAGE = 100;

export async function show(main, name) {
  const search = new URLSearchParams(location.search);
  const offset = Math.max(0, parseInt(search.get("offset")) || 0);
  const kind = search.get("kind");
  const catalogue = await games();
  const page = h(".stack");
  await keepUpdating(async () => {
    // An arena that was removed from the config still has its results.
    const [arena, standings, { matches }] = await Promise.all([
      arenaNamed(name),
      get(path`/api/leaderboard/${name}` + query({ limit: PLAYERS_ON_A_PAGE, offset, kind })),
      get(path`/api/matches?arena=${name}&limit=10`),
    ]);
    if (!arena && matches[0]?.tournament) {
      location.replace(path`/tournament/${name}`);
      return false;
    }
    const rules = arena && (await rulesCard(arena.game, arena.settings, { open: true, arena }));
    const results = h(
      ".stack",
      { "data-key": "results" },
      arena?.rated !== false && card("Ladder", ladderPage(standings, offset, kind)),
      card(
        "Latest matches",
        matchTable(matches, { arena: false }),
        h("a.small", { href: path`/matches?arena=${name}` }, "All matches"),
      ),
    );
    refresh(
      page,
      h(
        ".row.apart",
        heading(
          name,
          h("span.pill", arena?.title ?? "closed"),
          arena?.paused && h("span.pill.bad", "paused"),
        ),
        arena && arenaButtons(arena, catalogue.games[arena.game]),
      ),
      // On a phone, the rules come after the whole ladder.
      arena && h("a.cramped", { href: "#rules" }, "How it is played, and how to enter"),
      h(
        ".split",
        { class: !arena && "whole" },
        results,
        arena && h(".stack", rules, byHand(arena), allSettings(arena.settings)),
      ),
    );
  });
  put(main, page);
}

function ladderPage({ arena, players, next }, offset, kind) {
  const link = (text, start) =>
    h("a", { href: query({ offset: start, kind }), "data-key": text }, text);
  const isPastTheEnd = offset > 0 && !players.length;
  return [
    isPastTheEnd ? empty("The ladder doesn't go down this far.") : ladder(arena, players),
    (offset > 0 || next) &&
      h(
        ".row",
        offset > 0 && link("Back to the top", 0),
        next && link(`The next ${PLAYERS_ON_A_PAGE}`, next),
      ),
  ];
}

const byHand = (arena) =>
  arena.ports.length > 0 && card("Connect by hand", connectLine(arena), remark("Then type /help."));

function allSettings(settings) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const line = ([key, value]) => h("li", h("span.soft", key), h("code", text(value ?? "none")));
  return h(
    "details.card",
    h("summary", "Every setting, as in the config"),
    h("ul.lines.settings.small", Object.entries(settings).map(line)),
    remark("Times are in seconds."),
  );
}
