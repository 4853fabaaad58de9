// A knockout's bracket. Each of its tables is a tie of two, or a heat of more.

import { path } from "./api.js";
import { h } from "./dom.js";
import { entrantLink, remark } from "./parts.js";

const SCORES = { 0: "0", 0.5: "½", 1: "1" };
const ROUNDS_IN_THE_TREE = 4;
const LAST_ROUNDS = { 1: "Final", 2: "Semi-finals", 4: "Quarter-finals" };

const KEY =
  "The small number is the seed. Each figure is a match: 1 for a win, ½ for a draw and 0 for a loss. " +
  "A level tie gets two more matches, and then goes to the higher seed.";
const KEY_OF_HEATS =
  "The small number is the seed. In each match, first place earns 1 point and last place 0. " +
  "A tie for the last place that goes on is played off, and then goes to the higher seed.";

export const scoreLink = ({ id, score }, title) =>
  h("a.score", { href: path`/match/${id}`, title }, SCORES[score] ?? +score.toFixed(2));

export const roundTitle = (tables, at) => LAST_ROUNDS[tables.length] ?? `Round ${at + 1}`;

const isHeat = (table) => "decided" in table;

export const isDecided = (table) => table.decided ?? Boolean(table.winner || table.walkover);

const absent = () => h("span.pill.bad", "absent");

/** One entrant's line in a table. It has a seed only in a knockout. */
export function side(tournament, who, { won, lost }, ...result) {
  const seed = (tournament.seeds?.indexOf(who) ?? -1) + 1;
  const label = h(
    "span.entrant",
    seed > 0 && h("span.seed", { title: `Seed ${seed}` }, seed),
    h(won ? "b" : "span", entrantLink(tournament.name, who)),
  );
  return h(".side", { "data-key": who, class: lost && "soft" }, label, h("span.number", result));
}

export function matchLinks(title, ids) {
  const links = ids.map((id, at) =>
    h("a.score", { href: path`/match/${id}`, "aria-label": `${title} ${at + 1}` }, at + 1),
  );
  return ids.length > 0 && h("span", `${title} `, links);
}

const vacancy = (text) => h(".side", h("span.soft", text));

function tie(tournament, table) {
  const { names, results, winner, walkover, waiting } = table;
  const sides = names.map((who, at) => {
    if (!who) return vacancy(waiting ? "undecided" : "bye");
    const scores = results.map(({ id, score }) => scoreLink({ id, score: at ? 1 - score : score }));
    const attendance = table.absent.includes(who)
      ? absent()
      : walkover && h("span.pill", "walkover");
    return side(
      tournament,
      who,
      { won: winner === who, lost: winner && winner !== who },
      scores,
      attendance,
    );
  });
  return [
    sides,
    table.by_seed && remark("Level, so the higher seed won."),
    table.in_tie_break && remark("Level, so in a tie-break."),
  ];
}

function heat(tournament, table) {
  const { names, points, advancing, winner, decided, matches, play_off: playOff } = table;
  if (!names.length) return vacancy("undecided");
  const sides = names.map((who, at) => {
    const won = advancing.includes(who) || who === winner;
    const result = table.absent.includes(who)
      ? absent()
      : matches.length > 0 && +points[at].toFixed(2);
    return side(tournament, who, { won, lost: decided && !won }, result);
  });
  return [
    sides,
    table.by_seed
      ? remark("Level, so it went by seed.")
      : decided && playOff.length > 0 && remark("After a play-off."),
    table.in_play_off && remark("Level, so in a play-off."),
    matches.length > 0 &&
      h(".row.soft.small.links", matchLinks("Match", matches), matchLinks("Play-off", playOff)),
  ];
}

export const bracketTable = (tournament, table) =>
  h(".tie", isHeat(table) ? heat(tournament, table) : tie(tournament, table));

/** Who goes on from a tie, if that is known. */
function goingOn({ names, winner, waiting }) {
  const hasBye = !waiting && names.includes(null);
  return hasBye ? names.find(Boolean) : winner;
}

/**
 * The rounds that have been drawn, and then the later ones, with whoever is known to be in them.
 */
function allRounds({ bracket: drawn, later_rounds: later }) {
  const rounds = [...drawn];
  for (const count of later) {
    const before = rounds.at(-1);
    const table = (_, at) => {
      if (isHeat(before[0])) return { names: [], decided: false };
      const names = before.slice(2 * at, 2 * at + 2).map(goingOn);
      return { names, results: [], absent: [], waiting: true };
    };
    rounds.push(Array.from({ length: count }, table));
  }
  return rounds;
}

/** A round whose tables are in a grid, and can be folded away. */
export const foldedRound = (title, open, tables) =>
  h("details.round", { "data-key": title, open }, h("summary", title), h(".pairings", tables));

/**
 * Only the last rounds are drawn as a tree, since one of a hundred entrants would fit no screen.
 */
export function bracket(tournament) {
  const rounds = allRounds(tournament).map((tables, at) => ({
    title: roundTitle(tables, at),
    isLatest: at === tournament.bracket.length - 1,
    tables: tables.map((table) => bracketTable(tournament, table)),
  }));
  const column = ({ title, tables }) => h("", h("h3", title), h(".ties", tables));
  return [
    remark(isHeat(tournament.bracket[0][0]) ? KEY_OF_HEATS : KEY),
    rounds
      .slice(0, -ROUNDS_IN_THE_TREE)
      .map(({ title, isLatest, tables }) => foldedRound(title, isLatest, tables)),
    h(
      ".scroll",
      { tabindex: 0, role: "group", "aria-label": "The last rounds" },
      h(".bracket", rounds.slice(-ROUNDS_IN_THE_TREE).map(column)),
    ),
  ];
}
