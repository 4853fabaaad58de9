import { path } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { controls, ending, seats, timings } from "./panels.js";
import { ago, card, playerTitle, REPLACED, statusPill, versus } from "./parts.js";
import { Viewer } from "./viewer.js";

export async function show(main, id) {
  const asked = new URLSearchParams(location.search).get("turn");
  const turn = /^\d+$/.test(asked) ? +asked : undefined;
  const viewer = await Viewer.open(id, turn);
  const about = h(".row.soft");
  const names = viewer.match.players.map((player) => playerTitle(player, viewer.match));
  document.title = `${names.join(" v ")} · gamed`;
  put(main, h(".stack", h(".stack.tight", h("h1", versus(viewer.match)), about),
    h(".split", h("section.card.stack", viewer.element, controls(viewer)), h(".stack", card("Players", seats(viewer)), ending(viewer))),
    timings(viewer)));
  let writing;
  viewer.listen(() => {
    const { match } = viewer;
    refresh(about,
      match.tournament ? h("a", { href: path`/tournament/${match.tournament}` }, match.tournament) : h("a", { href: path`/arena/${match.arena}` }, match.arena),
      ago(match.started), statusPill(match), match.replaced && h("span.small", REPLACED), !match.tournament && h("span.pill", match.rated ? "rated" : "not rated"));
    // The address is that of the turn at which the match is paused. Browsers limit how often it may change.
    const search = viewer.playing ? "" : `?turn=${viewer.turn}`;
    const write = () => search === location.search || history.replaceState(null, "", location.pathname + search);
    clearTimeout(writing);
    writing = setTimeout(write, 150);
  });
  if (turn === undefined) viewer.play(true);
}
