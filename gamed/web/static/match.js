// The page of one match, live or replayed.

import { path } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { ownLog } from "./log.js";
import { controls, ending, seats, timings } from "./panels.js";
import { ago, card, playerTitle, purposePill, REPLACED, statusPill, versus } from "./parts.js";
import { Viewer } from "./viewer.js";

export async function show(main, id) {
  const turnInUrl = new URLSearchParams(location.search).get("turn");
  const turn = /^\d+$/.test(turnInUrl) ? +turnInUrl : undefined;
  const viewer = await Viewer.open(id, turn);
  const about = h(".row.soft");
  const names = viewer.match.players.map((player) => playerTitle(player, viewer.match));
  document.title = `${names.join(" v ")} · gamed`;
  put(main, h(".stack", h(".stack.tight", h("h1", versus(viewer.match)), about),
    h(".split", h("section.card.stack", viewer.element, controls(viewer)), h(".stack", card("Players", seats(viewer)), ownLog(viewer), ending(viewer))),
    timings(viewer)));
  let urlTimer;
  viewer.listen(() => {
    const { match } = viewer;
    refresh(about,
      match.tournament ? h("a", { href: path`/tournament/${match.tournament}` }, match.tournament) : h("a", { href: path`/arena/${match.arena}` }, match.arena),
      ago(match.started), statusPill(match), purposePill(match), match.replaced && h("span.small", REPLACED), !match.tournament && h("span.pill", match.rated ? "rated" : "not rated"));
    // While the match is paused, the URL names the turn. Browsers limit how often a URL may change, so the update is delayed.
    const search = viewer.playing ? "" : `?turn=${viewer.turn}`;
    const updateUrl = () => search === location.search || history.replaceState(null, "", location.pathname + search);
    clearTimeout(urlTimer);
    urlTimer = setTimeout(updateUrl, 150);
  });
  if (turn === undefined) viewer.play(true);
}
