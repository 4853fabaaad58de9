// The page of one tournament: its standings, and its cross table or its bracket.

import { get, keepUpdating, path } from "./api.js";
import { bracket, bracketKey, scoreLink } from "./bracket.js";
import { h, put, refresh } from "./dom.js";
import { card, deadlineText, heading, name, plural, table, words } from "./parts.js";
import { standings } from "./standings.js";

const LINKS_IN_A_CELL = 6;

export async function show(main, id) {
  const page = h(".stack");
  await keepUpdating(async () => {
    const tournament = await get(path`/api/tournaments/${id}`);
    const hasEnd = !tournament.sprt && (tournament.format !== "ladder" || tournament.planned > tournament.matches);
    refresh(page,
      h(".row.apart", heading(tournament.name, h("span.pill", { class: tournament.state === "running" && "live" }, tournament.paused ? "paused" : tournament.state)),
        h(".row", tournament.submissions && h("a.button.primary", { href: path`/submit/${id}` }, "Your bot"),
          h("a.button", { href: path`/matches?arena=${id}` }, "Matches"), h("a.button", { href: path`/projector?arena=${id}` }, "Projector"))),
      h("p.soft", `${tournament.game}, ${words(tournament.format)}: ${plural(tournament.matches, "match", "matches")} played`,
        tournament.state !== "finished" && hasEnd && ` of ${tournament.planned}`, tournament.unplayed > 0 && `, ${tournament.unplayed} unplayed`,
        tournament.resting && tournament.state === "running" && ". It is resting until there is more to learn."),
      tournament.submissions && h("p.soft", deadlineText(tournament.submissions.deadline)),
      stages(tournament),
      tournament.next_table.length > 0 && h("p", "Next, when the organiser starts it: ", tournament.next_table.flatMap((who, at) => [at > 0 && " v ", name(who)])),
      tournament.repeats > 0 && h("p.soft", `${plural(tournament.repeats, "match", "matches")} repeated an earlier one move for move. The tournament's key openings varies them.`),
      tournament.to_retry > 0 && h("p", `The host failed ${plural(tournament.to_retry, "match", "matches")}, so these places aren't final.`),
      tournament.state === "running" && hasEnd && h("progress", { max: tournament.planned, value: tournament.matches }),
      tournament.sprt && card("SPRT", h("p", h("b", tournament.sprt.verdict), `. The log-likelihood ratio is ${tournament.sprt.llr}, between ${tournament.sprt.lower} and ${tournament.sprt.upper}.`)),
      card("Standings", standings(tournament.standings)),
      tournament.baselines.length > 0 && card("Baselines", table([
        ["Baseline", (each) => name(each.name)], ["Matches", (each) => each.matches, "number"],
        ["Score needed", (each) => `${+(100 * each.score).toFixed(1)}%`, "number"], ["Marks", (each) => each.marks, "number"],
      ], tournament.baselines)),
      Object.keys(tournament.faults).length > 0 && card("Faults", h("ul.lines", Object.entries(tournament.faults).map(([who, counts]) =>
        h("li", name(who), h("span.soft", Object.entries(counts).map(([reason, count]) => `${words(reason)} ${count}`).join(", ")))))),
      tournament.bracket ? card("Bracket", bracket(tournament.bracket), bracketKey(tournament.bracket)) : tournament.cross_table && card("Cross table", crossTable(tournament)));
    return tournament.state !== "finished";
  }, 3000);
  put(main, page);
}

function stages({ previous_stage: before, next_stage: after, state }) {
  const link = (id) => h("a", { href: path`/tournament/${id}` }, id);
  return (before || after) && h("p.soft", before && ["Its entrants are the best of ", link(before), ". "],
    after && ["The best go on to ", state === "finished" ? link(after) : after, "."]);
}

function crossTable({ name: id, standings: rows, cross_table: cells }) {
  const cell = (row, other) => {
    const { points, played, results } = cells[row.name]?.[other.name] ?? {};
    if (!played) return null;
    if (played <= LINKS_IN_A_CELL) return results.map((each) => scoreLink(each, `${row.name} v ${other.name}`));
    return h("a", { href: path`/matches?arena=${id}&player=${row.name}` }, `${+points.toFixed(1)}/${played}`);
  };
  return h(".scroll", h("table.cross", h("thead", h("tr", h("th"), rows.map((row, at) => h("th", { title: row.name }, at + 1)))),
    h("tbody", rows.map((row, at) => h("tr", h("td", h("span.soft", `${at + 1} `), name(row.name)),
      rows.map((other) => h("td", { class: other === row && "self" }, cell(row, other))))))));
}
