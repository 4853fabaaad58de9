// The home page: a card for each arena, with a match playing on it.

import { games, get, keepUpdating, path } from "./api.js";
import { h, put, refresh, sleep } from "./dom.js";
import { arenaButtons } from "./buttons.js";
import { ago, connectLine, empty, guestsNote, heading, ladderGroups, matchLink, playerLink, playerName, plural, rating, statusPill, versus } from "./parts.js";
import { nextViewer } from "./screen.js";

export async function show(main) {
  const catalogue = await games();
  const cards = new Map();
  const [grid, running] = [h(".cards"), h(".row")];
  put(main, h(".stack", h(".row.apart", heading("Arenas"), running), grid));
  await keepUpdating(async () => {
    const [{ arenas }, { tournaments }] = await Promise.all([get("/api/arenas"), get("/api/tournaments")]);
    const shown = tournaments.filter((each) => each.state === "running" || !arenas.length).slice(0, 6);
    refresh(running, shown.length > 0 && h("span.soft", "Tournaments:"), shown.map((each) => h("a.button", { href: path`/tournament/${each.name}` }, each.name)));
    for (const arena of arenas) {
      if (!cards.has(arena.name)) cards.set(arena.name, arenaCard(arena, catalogue.games[arena.game]));
    }
    for (const key of cards.keys()) if (!arenas.some((arena) => arena.name === key)) cards.delete(key);
    const wanted = arenas.map((arena) => cards.get(arena.name).element);
    if (!wanted.length) put(grid, empty(shown.length ? "This server has only tournaments, and no arena." : "No arena is open. Add one to the config."));
    else if (wanted.length !== grid.children.length || wanted.some((card, at) => card !== grid.children[at])) put(grid, wanted);
    await Promise.all(arenas.map((arena) => cards.get(arena.name).update(arena)));
  });
}

function arenaCard(arena, game) {
  const [screen, queue, lists] = [h(".mini.stack.tight", h(".board"), h("p.small", "\u00a0")), h("p.soft.small.clip"), h(".stack")];
  const element = h("section.card.stack", { "data-arena": arena.name },
    h(".row.apart",
      h(".row", h("h2", h("a.plain", { href: path`/arena/${arena.name}` }, arena.name === arena.game ? arena.title : arena.name)),
        arena.name !== arena.game && h("span.pill", arena.title)),
      arenaButtons(arena, game)),
    screen, h(".stack.tight", connectLine(arena), queue), lists);
  let viewer, newestSeen, interrupt;
  (async () => {
    do {
      viewer = await nextViewer(arena.name, true);
      if (viewer) {
        put(screen, h("a.plain", { href: path`/match/${viewer.match.id}`, "aria-label": `Watch ${arena.name}` }, viewer.element),
          h(".row.apart.small", h("span.clip", versus(viewer.match)), statusPill(viewer.match) || h("span.pill", "replay")));
        await Promise.race([viewer.playToEnd(), new Promise((resolve) => (interrupt = resolve))]);
        viewer.close();
      } else {
        put(screen, h(".board", empty("Nobody has played here yet.")));
        await sleep(3000);
      }
    } while (element.isConnected);
  })();
  const update = async (current) => {
    const [{ matches }, { players }] = await Promise.all([
      get(path`/api/matches?arena=${arena.name}&limit=4`), get(path`/api/leaderboard/${arena.name}?limit=3`)]);
    // A match between real players takes the screen from an exhibition or a replay.
    const newest = matches[0]?.origin !== "practice" && matches[0]?.id;
    if (newestSeen !== undefined && newest && newest !== newestSeen && (viewer?.match.origin === "exhibition" || (current.live && !viewer?.frames.live))) interrupt?.();
    newestSeen = newest ?? null;
    const waiting = current.queued ? [`${current.queued} in the queue: `, current.queue.map((name, at) => [at ? ", " : "", playerName({ name, kind: current.queue_kinds[at] })])] : "The queue is empty";
    refresh(queue, current.paused && "Paused · ", current.live > 0 && `${plural(current.live, "live match", "live matches")} · `, waiting);
    const list = (title, rows, none) => h(".stack.tight", h("h3", title), rows.length ? h("ul.lines", rows) : empty(none));
    const leader = (player) => h("li", h("span.soft", player.place), h("span.clip", playerLink(arena.name, player)), h("span.number", rating(player)));
    const groups = players.length ? ladderGroups(players) : [["Ladder", []]];
    refresh(lists,
      list("Latest matches", matches.map((match) => h("li", matchLink(match), statusPill(match) || ago(match.ended))), "None yet."),
      current.rated && groups.map(([title, members]) => list(title, members.map(leader), "Nobody is rated yet.")), guestsNote(players));
  };
  return { element, update };
}
