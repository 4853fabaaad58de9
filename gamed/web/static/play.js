// A person plays, over the arena's own line protocol.
//
// A game's play.js exports either page(main, arena), or person({name, send, ask}), which returns
// {hear(line), move(move)} and any lines for naming and opening. It calls ask(true) when a move is wanted.
// Its board has offer(view, onMove), to take a move from the mouse, a finger or the keys.

import { arenaNamed, games, path, Refusal, socket } from "./api.js";
import { h, put } from "./dom.js";
import { ending, seats } from "./panels.js";
import { card, field, form, heading, UNPROTECTED } from "./parts.js";
import { Viewer } from "./viewer.js";

export async function show(main, name) {
  const [arena, catalogue] = await Promise.all([arenaNamed(name), games()]);
  if (!arena || !catalogue.games[arena.game].play) throw new Refusal("there is no arena of that name that a person can play in");
  const game = await import(path`/games/${arena.game}/play.js`);
  if (game.page) return game.page(main, arena);
  const stage = h(".stack");
  const { guests } = arena.settings;
  const start = form(async (fields, against) => {
    localStorage.setItem("name", fields.name);
    start.hidden = true;
    await playOne(stage, arena, game, fields, against === "house");
    start.hidden = false;
  }, h(".card.row.low",
    field("Your name", h("input", { name: "name", required: true, maxlength: 64, value: ownName() })),
    field(guests ? "Your token, if you have an account" : "Your token", h("input", { name: "token", type: "password", required: !guests })),
    h("button.primary", { value: "house" }, "Play the house"), h("button", { value: "queue" }, "Join the queue"),
    h("p.soft.small", "Against the house there is no clock. The queue is timed and rated.", guests && ` ${UNPROTECTED}`)));
  put(main, h(".stack", heading(`Play ${arena.title}`), start, stage));
}

/** The name that this browser last played under. Plain "visitor" gets a random ending, so that strangers don't share a rating. */
function ownName() {
  const kept = localStorage.getItem("name") ?? "visitor";
  const own = kept === "visitor" ? `visitor-${Math.random().toString(36).slice(2, 8)}` : kept;
  localStorage.setItem("name", own);
  return own;
}

async function playOne(stage, arena, game, { name, token }, house) {
  const line = socket(path`/play/${arena.name}?ids=true`);
  const notice = h("p.notice", { role: "status" }, "Waiting for an opponent…");
  const leave = h("button", { onclick: () => send("/quit") }, "Leave");
  const send = (text) => line.readyState === WebSocket.OPEN && line.send(text);
  let viewer, opening, seat, asked = false, movedAt = -1, lastWords = "";
  const update = () => {
    const frame = viewer?.shown;
    if (!frame) return;
    const mine = asked && viewer.reel.live && frame.turn > movedAt && viewer.renderer.seat(frame.view, seat).mover;
    viewer.board.offer(mine && frame.view, (move) => {
      [asked, movedAt] = [false, frame.turn];
      person.move(move);
      update();
    });
    notice.classList.toggle("yours", Boolean(mine));
    put(notice, viewer.reel.live ? (mine ? "Your move." : "Waiting…") : verdict(viewer.match, seat));
    if (!viewer.reel.live) line.close();
  };
  const person = game.person({ name, send, ask: (now) => ((asked = now), update()) });
  const join = async (id) => {
    viewer = await Viewer.open(id);
    viewer.speed = 2;
    put(leave, "Resign");
    put(stage, h(".split", h("section.card.stack", h(".row.apart", notice, leave), viewer.element, h("p.soft.small", game.hint)),
      h(".stack", card("Players", seats(viewer)), ending(viewer), h("a", { href: path`/match/${id}` }, "This match's own page"))));
    viewer.listen(update);
    viewer.toTheEnd();
  };
  put(stage, h(".card.row.apart", notice, leave));
  line.onopen = () => [token && `/auth ${token}`, person.naming, house && "/practice", person.opening].filter(Boolean).forEach(send);
  line.onmessage = ({ data }) => {
    const found = /^# match (\S+) seat (\d+)$/.exec(data);
    if (found) [seat, opening] = [+found[2], join(found[1])];
    else if (data.startsWith("# ") || data.startsWith("ERROR ")) lastWords = data.replace(/^\S+ /, "");
    if (!data.startsWith("# ")) person.hear(data);
  };
  await new Promise((resolve) => (line.onclose = resolve));
  await opening;
  asked = false;
  leave.hidden = true;
  if (!viewer) put(notice, `The connection is closed. ${lastWords}`);
}

function verdict(match, seat) {
  if (match.status === "aborted") return "The match was aborted.";
  if (match.players[seat].rank > 1) return "You lost.";
  return match.players.filter((player) => player.rank === 1).length > 1 ? "It is a draw." : "You won.";
}
