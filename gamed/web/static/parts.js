// Elements and text formats that several pages use.

import { path } from "./api.js";
import { h, put, s } from "./dom.js";

export const words = (word) => word.replace(/[_-]/g, " ");
export const name = (text) => h("bdi", text);
export const empty = (text) => h("p.empty", text);
export const card = (title, ...children) => h("section.card.stack.tight", h("h3", title), children);
export const field = (label, input, wide) => h("label.field", { class: wide && "wide" }, label, input);
export const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export function heading(title, ...beside) {
  document.title = `${title} · gamed`;
  return h(".row", h("h1", name(title)), beside);
}

export function duration(ms) {
  if (ms == null) return "–";
  return ms < 1000 ? `${+ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${+(ms / 1000).toFixed(ms < 10000 ? 2 : 1)} s`;
}

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [];
  return h("time.soft.small.nowrap", { datetime: time, title: new Date(time).toLocaleString() }, size ? `${Math.floor(seconds / size)} ${unit} ago` : "just now");
}

/** The deadline in the reader's own time zone. */
export function deadlineText(deadline) {
  if (!deadline) return "There is no deadline.";
  const when = new Date(deadline).toLocaleString(undefined, { weekday: "long", year: "numeric", month: "long", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });
  return [new Date(deadline) > Date.now() ? "The deadline is " : "The deadline was ", h("time", { datetime: deadline }, when), "."];
}

export const purposePill = (match) => match.purpose && match.purpose !== "ladder" && h("span.pill", words(match.purpose));

export function copyable(text) {
  const code = h("code", text);
  const copy = async ({ target }) => {
    // Browsers offer navigator.clipboard only over https and on localhost. Elsewhere the selected text is copied.
    getSelection().selectAllChildren(code);
    const done = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    put(target, done || document.execCommand("copy") ? "Copied" : "Selected");
    setTimeout(() => put(target, "Copy"), 1500);
  };
  return h(".copy", code, h("button", { onclick: copy }, "Copy"));
}

export function connectLine(arena) {
  const { port, tls } = arena.ports[0] ?? {};
  const host = location.hostname.replace(/[[\]]/g, "");
  return port && copyable(tls ? `openssl s_client -quiet ${location.hostname}:${port}` : `telnet ${host} ${port}`);
}

/** Makes a table. Each column is given as [title, row => content, classes]. */
export function table(columns, rows) {
  const cell = (tag, classes, content) => h(tag, { class: classes, scope: tag === "th" && "col" }, content);
  return h(".scroll", h("table",
    h("thead", h("tr", columns.map(([title, , classes]) => cell("th", classes, title)))),
    h("tbody", rows.map((row) => h("tr", columns.map(([, show, classes]) => cell("td", classes, show(row))))))));
}

export const UNPROTECTED = "Guests' names are unprotected: anyone can play under one.";

/**
 * A player's name, marked if it is a guest's. The mark comes first, so that no long name can push it out of sight.
 * `where` is the match or the player's page that the name is from. A tournament's entrants are stored as guests, but
 * aren't marked, because the organiser chose their names.
 */
export const playerName = (player, where, shown = name(player.name)) =>
  [isGuest(player, where) && [h("span.guest", { title: UNPROTECTED }, "guest"), " "], shown];

export const isGuest = (player, where) => player.kind === "guest" && !where?.tournament;

/** Like playerName, but as plain text for a title. */
export const playerTitle = (player, where) => (isGuest(player, where) ? `${player.name} (guest)` : player.name);

export const playerLink = (arena, player, where) =>
  playerName(player, where, h("a", { href: path`/player/${arena}/${player.name}?kind=${player.kind}` }, name(player.name)));

export function statusPill(match) {
  if (match.status === "live") return h("span.pill.live", match.origin === "exhibition" ? "exhibition" : "live");
  if (match.status === "aborted") return h("span.pill.bad", "aborted");
  return match.replaced && h("span.pill.bad", { title: REPLACED }, "replaced");
}

export const REPLACED = "A redo replaced this match, so it doesn't count.";

export function versus(match, players = match.players) {
  const shown = players.slice(0, 3).flatMap((player, at) => [at ? h("span.soft", " v ") : null, playerName(player, match)]);
  return [shown, players.length > 3 && h("span.soft", ` and ${players.length - 3} more`)];
}

export function outcome(match) {
  if (match.status !== "finished") return versus(match);
  const winners = match.players.filter((player) => player.rank === 1);
  const others = match.players.filter((player) => player.rank !== 1);
  if (winners.length > 1) return [h("span.soft", "draw: "), versus(match, winners)];
  const beaten = others.length === 1 ? playerName(others[0], match) : `${others.length} others`;
  return [h("b", playerName(winners[0], match)), others.length > 0 && [h("span.soft", " beat "), beaten]];
}

export const matchLink = (match) => h("a.clip.plain", { href: path`/match/${match.id}` }, outcome(match));

export function matchTable(matches, { arena = true } = {}) {
  if (!matches.length) return empty("No matches yet.");
  const faults = (match) => [...new Set(match.players.filter((player) => "line" in player).map((player) => player.reason))];
  return table([
    ["Match", (match) => h(".row", h("a", { href: path`/match/${match.id}` }, outcome(match)), statusPill(match), purposePill(match), faults(match).map((reason) => h("span.pill.bad", words(reason))))],
    arena && ["Arena", (match) => match.arena, "roomy"],
    ["Turns", (match) => match.turns, "number roomy"],
    ["Started", (match) => ago(match.started), "number"],
  ].filter(Boolean), matches);
}

export const rating = (player) => [h("b", Math.round(player.rating)), h("span.soft.small", ` ±${Math.round(player.uncertainty)}`)];

/** Splits a ladder into its accounts and its other players, each as [title, players]. An empty group is left out. */
export const ladderGroups = (players) => [
  ["Accounts", players.filter((player) => player.kind === "account")],
  ["Guests and the house", players.filter((player) => player.kind !== "account")],
].filter(([, members]) => members.length);

export const guestsNote = (players) => players.some((player) => isGuest(player)) && h("p.soft.small", UNPROTECTED);

export function ladder(arena, players, { brief = false } = {}) {
  if (!players.length) return empty("Nobody is rated yet. Matches from the public queue count.");
  return h(".stack", ladderGroups(players).map(([title, members]) =>
    h(".stack.tight", h("b", title), ladderTable(arena, members, brief), guestsNote(members))));
}

function ladderTable(arena, players, brief) {
  const low = Math.min(...players.map((player) => player.rating - player.uncertainty));
  const high = Math.max(...players.map((player) => player.rating + player.uncertainty));
  const x = (value) => 4 + (142 * (value - low)) / (high - low);
  const range = (player) => s("svg.range", { viewBox: "0 0 150 14", "aria-hidden": "true" },
    s("line", { x1: x(player.rating - player.uncertainty), x2: x(player.rating + player.uncertainty), y1: 7, y2: 7 }),
    s("circle", { cx: x(player.rating), cy: 7, r: 4 }));
  return table([
    ["#", (player) => player.place, "soft"],
    ["Player", (player) => [playerLink(arena, player), !brief && player.kind === "house" && [" ", h("span.pill", player.kind)]]],
    ["Rating", rating, "number"],
    !brief && ["", range, "roomy"],
    !brief && ["Matches", (player) => player.matches, "number roomy"],
    ["W–D–L", (player) => `${player.wins}–${player.draws}–${player.losses}`, "number"],
  ].filter(Boolean), players);
}

/** Makes a form that calls submit(fields, the pressed button's value), and shows any error beneath itself. */
export function form(submit, ...children) {
  const error = h("p.error", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const buttons = [...element.querySelectorAll("button:enabled")];
    put(error);
    buttons.forEach((button) => (button.disabled = true));
    try {
      await submit(Object.fromEntries(new FormData(element)), event.submitter?.value);
    } catch (refusal) {
      put(error, refusal.message);
    }
    buttons.forEach((button) => (button.disabled = false));
  };
  const element = h("form.stack.tight", { onsubmit }, children, error);
  return element;
}
