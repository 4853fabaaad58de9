// The page where a person plays. It speaks the arena's line protocol over a WebSocket.
//
// A game's play.js exports one of two functions:
//
//   page(main, arena) draws the whole page itself.
//
//   person({name, send, ask}) translates between this page and the game's protocol. It calls
//   send(line) to write to the daemon, and ask(true) when a move is wanted. It returns an object with:
//     hear(line)   is called with each line from the daemon, except comments
//     move(move)   is called with the move that the person chose
//     naming       optionally, a line that gives the name, sent before any /practice
//     opening      optionally, a line that asks for a match, sent after that
//
// With person, play.js may also export hint, which is a sentence shown under the board. The game's
// board.js must then export seat, and its board must have offer(view, onMove). That lets the person
// choose a move by mouse, touch or keys. While no move is wanted, the view is false.

import { arenaNamed, games, path, Refusal, socket } from "./api.js";
import { h, put } from "./dom.js";
import { loggedInAs } from "./login.js";
import { ending, seats } from "./panels.js";
import { card, field, form, heading, UNPROTECTED } from "./parts.js";
import { Viewer } from "./viewer.js";

export async function show(main, name) {
  const [arena, catalogue, account] = await Promise.all([arenaNamed(name), games(), loggedInAs()]);
  if (!arena || !catalogue.games[arena.game].play) throw new Refusal("there is no arena of that name that a person can play in");
  const game = await import(path`/games/${arena.game}/play.js`);
  if (game.page) return game.page(main, arena);
  const playArea = h(".stack");
  const { guests } = arena.settings;
  const start = form(async (fields, against) => {
    if (!account) localStorage.setItem("name", fields.name);
    start.hidden = true;
    await playOneMatch(playArea, arena, game, account ? { name: account, login: true } : fields, against === "house");
    start.hidden = false;
  }, h(".card.row.low",
    account ? h("p", "You play as ", h("b", account), ".") : [
      field("Your name", h("input", { name: "name", required: true, maxlength: 64, value: guestName() })),
      field(guests ? "Your token, if you have an account" : "Your token", h("input", { name: "token", type: "password", required: !guests }))],
    h("button.primary", { value: "house" }, "Play the house"), h("button", { value: "queue" }, "Join the queue"),
    h("p.soft.small", "Against the house there is no clock. The queue is timed and rated.", guests && !account && ` ${UNPROTECTED}`)));
  put(main, h(".stack", heading(`Play ${arena.title}`), start, playArea));
}

/** The name that this browser last played under. Plain "visitor" gets a random ending, so that strangers don't share a rating. */
function guestName() {
  const kept = localStorage.getItem("name") ?? "visitor";
  const chosen = kept === "visitor" ? `visitor-${Math.random().toString(36).slice(2, 8)}` : kept;
  localStorage.setItem("name", chosen);
  return chosen;
}

async function playOneMatch(playArea, arena, game, { name, token, login }, house) {
  const connection = socket(path`/play/${arena.name}?ids=true&login=${Boolean(login)}`);
  const notice = h("p.notice", { role: "status" }, "Waiting for an opponent…");
  const leave = h("button", { onclick: () => send("/quit") }, "Leave");
  const send = (text) => connection.readyState === WebSocket.OPEN && connection.send(text);
  let viewer, joining, seat, asked = false, movedAt = -1, lastMessage = "";
  const update = () => {
    const frame = viewer?.shown;
    if (!frame) return;
    const myTurn = asked && viewer.frames.live && frame.turn > movedAt && viewer.renderer.seat(frame.view, seat).mover;
    viewer.board.offer(myTurn && frame.view, (move) => {
      [asked, movedAt] = [false, frame.turn];
      person.move(move);
      update();
    });
    notice.classList.toggle("yours", Boolean(myTurn));
    put(notice, viewer.frames.live ? (myTurn ? "Your move." : "Waiting…") : verdict(viewer.match, seat));
    if (!viewer.frames.live) connection.close();
  };
  const person = game.person({ name, send, ask: (now) => ((asked = now), update()) });
  const join = async (id) => {
    viewer = await Viewer.open(id);
    viewer.speed = 2;
    put(leave, "Resign");
    put(playArea, h(".split", h("section.card.stack", h(".row.apart", notice, leave), viewer.element, h("p.soft.small", game.hint)),
      h(".stack", card("Players", seats(viewer)), ending(viewer), h("a", { href: path`/match/${id}` }, "This match's own page"))));
    viewer.listen(update);
    viewer.playToEnd();
  };
  put(playArea, h(".card.row.apart", notice, leave));
  connection.onopen = () => [token && `/auth ${token}`, person.naming, house && "/practice", person.opening].filter(Boolean).forEach(send);
  connection.onmessage = ({ data }) => {
    const found = /^# match (\S+) seat (\d+)$/.exec(data);
    if (found) [seat, joining] = [+found[2], join(found[1])];
    else if (data.startsWith("# ") || data.startsWith("ERROR ")) lastMessage = data.replace(/^\S+ /, "");
    if (!data.startsWith("# ")) person.hear(data);
  };
  await new Promise((resolve) => (connection.onclose = resolve));
  await joining;
  asked = false;
  leave.hidden = true;
  if (!viewer) put(notice, `The connection is closed. ${lastMessage}`);
}

function verdict(match, seat) {
  if (match.status === "aborted") return "The match was aborted.";
  if (match.players[seat].rank > 1) return "You lost.";
  return match.players.filter((player) => player.rank === 1).length > 1 ? "It is a draw." : "You won.";
}
