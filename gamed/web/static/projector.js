// The projector's page, which shows one match after another beside the standings. With ?arena=NAME
// it shows only that arena or tournament.

import { get, path, query } from "./api.js";
import { h, put, refresh, sleep } from "./dom.js";
import { seats } from "./panels.js";
import { card, empty, ladder, outcome, statusPill } from "./parts.js";
import { nextViewer } from "./screen.js";
import { standings } from "./standings.js";

const LONGEST_MATCH_MS = 90000;
const LONGEST_EXHIBITION_MS = 30000;
const RECENT_MS = 900000;

export async function show(main) {
  document.body.className = "projector";
  document.title = "Projector · gamed";
  const only = new URLSearchParams(location.search).get("arena");
  for (;;) {
    const [{ arenas }, { tournaments }] = await Promise.all([get("/api/arenas"), get("/api/tournaments")]);
    const running = tournaments.filter((each) => each.state === "running").map((each) => each.name);
    const busy = arenas.filter((arena) => arena.live).map((arena) => arena.name);
    // A tournament that has just finished stays on show for a while. Idle arenas are shown only if nothing was played lately.
    const [final, lately] = await Promise.all([tournaments[0]?.state === "finished" ? playedLately(tournaments[0].name) : [], playedLately()]);
    const all = [...arenas, ...tournaments.slice(0, 1)].map((each) => each.name);
    let shown = false;
    for (const name of only ? [only] : [running, final, busy, lately, all].find((names) => names.length) ?? []) {
      const viewer = await nextViewer(name, true);
      if (viewer) await present(main, viewer);
      shown ||= Boolean(viewer);
    }
    if (!shown) {
      const unknown = only && ![...arenas, ...tournaments].some((each) => each.name === only);
      put(main, h(".card.board", empty(unknown ? `There is no arena or tournament called ${only} yet.` : "Waiting for a match.")));
      await sleep(2000);
    }
  }
}

async function playedLately(arena) {
  const [latest] = (await get(`/api/matches${query({ arena, status: "finished", limit: 1 })}`)).matches;
  return latest && Date.now() - new Date(latest.ended) < RECENT_MS ? [latest.arena] : [];
}

async function present(main, viewer) {
  const { arena, tournament, origin } = viewer.match;
  const [table, title] = [h(""), h(".row")];
  const update = async () => refresh(table, tournament
    ? standings((await get(path`/api/tournaments/${tournament}?brief=true`)).standings.slice(0, 10), true)
    : ladder(arena, (await get(path`/api/leaderboard/${arena}?limit=10`)).players, { brief: true }));
  await update();
  put(main, h(".split", h("section.card.stack.tight", h(".row.apart", h("h1", h("a.plain", { href: "/" }, arena)), title), viewer.element),
    h(".stack", card("Players", seats(viewer)), card(tournament ? "Standings" : "Ladder", table))));
  viewer.listen(() => refresh(title, viewer.done ? h("span", outcome(viewer.match)) : [h("span.soft", `turn ${viewer.turn}`), statusPill(viewer.match) || h("span.pill", "replay")]));
  const longest = origin === "exhibition" ? LONGEST_EXHIBITION_MS : LONGEST_MATCH_MS;
  // A long replay is sped up, so that its end is seen.
  if (!viewer.frames.live) viewer.speed = Math.max(1, (viewer.frames.turns * viewer.game.pace * 1000) / (0.6 * longest));
  const updating = setInterval(update, 4000);
  await Promise.race([viewer.playToEnd(4000), sleep(longest)]);
  clearInterval(updating);
  viewer.close();
}
