// A knockout's bracket. Each of its tables is a tie of two, or a heat of more.

import { path } from "./api.js";
import { h } from "./dom.js";
import { name } from "./parts.js";

const SCORES = { 0: "0", 0.5: "½", 1: "1" };

export const scoreLink = ({ id, score }, title) => h("a", { href: path`/match/${id}`, title }, SCORES[score] ?? +score.toFixed(2));

export const roundTitle = (tables, at) => ({ 1: "Final", 2: "Semi-finals", 4: "Quarter-finals" })[tables.length] ?? `Round ${at + 1}`;

export const isDecided = (table) => table.decided ?? Boolean(table.winner || table.walkover);

const remark = (text) => h("p.soft.small", text);
const absent = () => h("span.pill.bad", "absent");
const line = (who, { won, lost }, ...result) => h(".side", { class: lost && "soft" }, h(won ? "b" : "span", who), h("span.number", result));

function tie({ names, results, winner, walkover, waiting, absent: missing }) {
  const isLevel = results.length > 0 && 2 * results.reduce((sum, { score }) => sum + score, 0) === results.length;
  const sides = names.map((who, at) => line(
    who ? name(who) : h("span.soft", waiting ? "undecided" : "bye"),
    { won: winner && winner === who, lost: winner && winner !== who },
    results.map(({ id, score }) => scoreLink({ id, score: at ? 1 - score : score })),
    missing.includes(who) ? absent() : walkover && h("span.pill", "walkover")));
  return [sides, winner && isLevel && !walkover && remark("Level, so the higher seed won.")];
}

function heat({ names, points, advancing, winner, decided, matches, play_off: playOff, by_seed: bySeed, absent: missing }) {
  const links = (title, ids) => ids.length > 0 && h("span", `${title} `, ids.map((id, at) => h("a", { href: path`/match/${id}` }, at + 1)));
  return [
    names.map((who, at) => {
      const won = advancing.includes(who) || who === winner;
      return line(name(who), { won, lost: decided && !won }, missing.includes(who) ? absent() : matches.length > 0 && +points[at].toFixed(2));
    }),
    bySeed ? remark("Level, so it went by seed.") : decided && playOff.length > 0 && remark("After a play-off."),
    matches.length > 0 && h(".row.soft.small.links", links(matches.length > 1 ? "Matches" : "Match", matches), links("Play-off", playOff)),
  ];
}

export const bracketTable = (table) => h(".tie", "decided" in table ? heat(table) : tie(table));

const KEY = "Each figure is a match: 1 for a win, ½ for a draw and 0 for a loss. A pairing that stays level goes to the higher seed.";
const KEY_OF_HEATS = "In each match, first place earns 1 point and last place 0. A tie for the last place that goes on is played off, and then goes to the higher seed.";

export const bracketKey = ([[first]]) => h("p.soft.small", "decided" in first ? KEY_OF_HEATS : KEY);

export const bracket = (rounds) => h(".scroll", h(".bracket", rounds.map((tables, at) =>
  h("", h("h3", roundTitle(tables, at)), h(".ties", tables.map(bracketTable))))));
