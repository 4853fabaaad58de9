// The panels around a viewer's board: the playback controls, the players, why the match ended and
// how long the answers took.

import { get, path } from "./api.js";
import { answerTimes } from "./charts.js";
import { h, put, refresh, s } from "./dom.js";
import { card, duration, empty, name, playerLink, playerName, words } from "./parts.js";

const ICONS = {
  first: "M2 2h2v12H2zM14 2v12L5 8z", back: "M12 2v12L3 8z", forward: "M4 2v12l9-6z", last: "M12 2h2v12h-2zM2 2v12l9-6z",
  play: "M3 1v14l12-7z", pause: "M3 2h4v12H3zM9 2h4v12H9z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];

const icon = (which) => s("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, s("path", { d: ICONS[which] }));

export function badge(viewer, seat) {
  const { label, colour } = viewer.badge(seat);
  return h("span.badge", { class: colour }, label);
}

export function controls(viewer) {
  const jump = (turn) => {
    viewer.playing = viewer.frames.live && turn === Infinity;
    viewer.go(turn);
  };
  const changeSpeed = (steps) => {
    viewer.speed = SPEEDS[SPEEDS.indexOf(viewer.speed) + steps] ?? viewer.speed;
    speed.value = viewer.speed;
  };
  const keys = {
    " ": () => viewer.play(), Home: () => jump(0), End: () => jump(Infinity),
    ArrowLeft: (event) => jump(viewer.turn - (event.shiftKey ? 10 : 1)),
    ArrowRight: (event) => jump(viewer.turn + (event.shiftKey ? 10 : 1)),
    "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1),
  };
  addEventListener("keydown", (event) => {
    const handledByControl = event.target.closest(event.key === " " ? "button, select" : "select");
    if (!keys[event.key] || handledByControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key](event);
  });
  const button = (which, label, key) => h("button", { "aria-label": label, title: `${label} (${key.replace("Arrow", "")})`, onclick: keys[key] }, icon(which));
  const toggle = h("button.primary", { title: "Play or pause (Space)", onclick: keys[" "] });
  const slider = h("input", { type: "range", min: 0, "aria-label": "Turn", oninput: () => jump(+slider.value) });
  const counter = h("output", { "aria-live": "off" });
  const speed = h("select", { "aria-label": "Speed", title: "Speed (+ and -)", onchange: () => (viewer.speed = +speed.value) },
    SPEEDS.map((value) => h("option", { value, selected: value === 1 }, `${value}×`)));
  viewer.listen(() => {
    Object.assign(slider, { max: viewer.frames.turns, value: viewer.turn });
    put(counter, `${viewer.turn} / ${viewer.frames.turns}`);
    toggle.setAttribute("aria-label", viewer.playing ? "Pause" : "Play");
    refresh(toggle, icon(viewer.playing ? "pause" : "play"));
  });
  return h(".controls", button("first", "First turn", "Home"), button("back", "Step back", "ArrowLeft"), toggle,
    button("forward", "Step forward", "ArrowRight"), button("last", "Latest turn", "End"), slider, counter, speed);
}

const formatClock = (ms) => `${Math.floor(ms / 60000)}:${(Math.floor((ms % 60000) / 100) / 10).toFixed(1).padStart(4, "0")}`;

export function seats(viewer) {
  const rows = viewer.match.players.map((player, seat) => {
    const image = viewer.headImages && viewer.match.entries[seat]?.head_img_url;
    const parts = { mark: h("span"), clock: h("span.clock"), text: h("span.soft.small.clip"), time: h("span.soft.small.number") };
    const who = h("b.clip", /^https?:/.test(image) && h("img", { src: image, alt: "" }), playerName(player, viewer.match));
    const version = player.version_hash && h("span.soft.small.version", player.version ? `version ${player.version}, ` : "version ", h("code", { title: player.version_hash }, player.version_hash.slice(0, 12)));
    return { ...parts, element: h("li", parts.mark, who, parts.clock, parts.text, parts.time, version) };
  });
  const show = () => rows.forEach((row, seat) => {
    const { shown, frames } = viewer;
    const mark = viewer.badge(seat);
    put(row.mark, mark.label).className = `badge ${mark.colour}`;
    if (!shown) return;
    const state = viewer.renderer.seat?.(shown.view, seat) ?? {};
    const answer = shown.answers.find((each) => each.seat === seat);
    const thinking = state.mover && frames.live && shown.turn === frames.turns ? performance.now() - frames.lastTurnAt : 0;
    row.element.className = state.out ? "out" : state.mover ? "mover" : "";
    refresh(row.clock, shown.clocks[seat] != null && formatClock(Math.max(0, shown.clocks[seat] - thinking)));
    refresh(row.text, state.text, answer?.message && [state.text && " · ", h("q", name(answer.message))]);
    row.text.title = answer?.message ?? "";
    const left = thinking && viewer.match.limits.move && Math.max(0, Math.ceil((viewer.match.limits.move - thinking) / 1000));
    refresh(row.time, left ? `${left} s left` : answer && (answer.fault ? words(answer.fault) : duration(answer.time_ms)));
  });
  const list = h("ol.seats", rows.map((row) => row.element));
  viewer.listen(show);
  const ticking = setInterval(() => (viewer.frames.live && list.isConnected ? show() : clearInterval(ticking)), 100);
  return list;
}

/** The panel that says why the match ended. It is hidden until then. */
export function ending(viewer) {
  const element = h(".stack", { hidden: true });
  viewer.listen(() => {
    if (viewer.frames.live || !element.hidden) return;
    element.hidden = false;
    put(element, card("Why it ended", verdicts(viewer)));
  });
  return element;
}

function verdicts(viewer) {
  const { match } = viewer;
  if (match.status === "aborted") return h("p", `It was aborted, with no result: ${match.detail}.`);
  const nameOrLink = (player) => (match.origin === "exhibition" ? name(player.name) : playerLink(match.arena, player, match));
  return h(".verdicts", match.players.toSorted((a, b) => a.rank - b.rank).map((player) => h(".verdict", badge(viewer, player.seat),
    h("", h(".row", h("b", `${player.rank}. `, nameOrLink(player)), h("span.pill", { class: "line" in player && "bad" }, words(player.reason))),
      h("p.soft.small", player.detail, player.time_used_ms > 0 && ` (after ${duration(player.time_used_ms)})`),
      player.line && h("pre", { title: "The line that it sent" }, player.line)))));
}

/** The panel that charts each player's answer times. It is hidden until the match is over. */
export function timings(viewer) {
  const element = h("", { hidden: true });
  let requested = false;
  viewer.listen(async () => {
    if (viewer.frames.live || viewer.frames.problem || viewer.match.origin === "exhibition" || requested) return;
    requested = true;
    const { moves } = await get(path`/api/matches/${viewer.match.id}`);
    const { players, limits, turns } = viewer.match;
    const scale = { turns, limit: limits.move ?? limits.total, limitName: limits.move ? "limit" : "whole clock" };
    scale.slowest = moves.reduce((most, move) => Math.max(most, move.time_ms), 0);
    element.hidden = !moves.length;
    put(element, card("Answer times", h(".cards", players.map((player) => {
      const playerMoves = moves.filter((move) => move.seat === player.seat);
      const times = playerMoves.map((move) => move.time_ms).sort((a, b) => a - b);
      return h(".stack.tight",
        h(".row", badge(viewer, player.seat), h("b", playerName(player, viewer.match)),
          playerMoves.length > 0 && h("span.soft.small", `median ${duration(times[times.length >> 1])}, slowest ${duration(times.at(-1))}`)),
        playerMoves.length ? answerTimes(playerMoves, { ...scale, colour: viewer.badge(player.seat).colour }) : empty("It made no move."));
    }))));
  });
  return element;
}
