// Who met whom in a tournament that has no bracket: its cross table, and a Swiss tournament's
// rounds.

import { query } from "./api.js";
import { foldedRound, matchLinks, scoreLink, side } from "./bracket.js";
import { h } from "./dom.js";
import { entrantLink, remark, unseen } from "./parts.js";

const KEY =
  "A row has an entrant's scores against the others, who are numbered in the same order. " +
  "Each figure leads to a match: 1 for a win, ½ for a draw and 0 for a loss. " +
  "A pair that met often has its points and its matches, such as 5/8, which leads to all of them.";

export function crossTable({ name: id, standings, cross_table: cells }) {
  const rows = standings.filter((row) => !row.withdrawn);
  const scores = (row, other) => {
    const { points, played, results } = cells[row.name]?.[other.name] ?? {};
    if (!played) return null;
    const title = `${row.name} v ${other.name}`;
    if (results.length) return results.map((each) => scoreLink(each, title));
    const href = `/matches${query({ arena: id, player: row.name, opponent: other.name })}`;
    return h("a.score", { href, title }, `${+points.toFixed(1)}/${played}`);
  };
  const line = (row, at) =>
    h(
      "tr",
      { "data-key": row.name },
      h("th", { scope: "row" }, h("span.soft", `${at + 1} `), entrantLink(id, row.name)),
      rows.map((other) =>
        h("td", { "data-key": other.name, class: other === row && "self" }, scores(row, other)),
      ),
    );
  const titles = h(
    "tr",
    h("th", unseen("Entrant")),
    rows.map((row, at) => h("th", { scope: "col", title: row.name }, at + 1)),
  );
  return [
    remark(KEY),
    h(".scroll", h("table.cross", h("thead", titles), h("tbody", rows.map(line)))),
  ];
}

/** The latest round comes first, and is open. */
export function swissRounds(tournament) {
  const { rounds } = tournament;
  const round = (tables, at) =>
    foldedRound(
      `Round ${at + 1}`,
      at === rounds.length - 1,
      tables.map((table) => swissTable(tournament, table)),
    );
  return rounds.map(round).reverse();
}

function swissTable(tournament, { names, points, matches }) {
  const isBye = names.length === 1;
  const sides = names.map((who, at) =>
    side(tournament, who, {}, (isBye || matches.length > 0) && +points[at].toFixed(2)),
  );
  return h(
    ".tie",
    sides,
    h(".soft.small", isBye ? "bye" : matchLinks("Match", matches) || "No result yet"),
  );
}
