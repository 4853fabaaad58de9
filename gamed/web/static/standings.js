// The table of a tournament's standings.

import { h } from "./dom.js";
import { empty, name, plural, table } from "./parts.js";

const PROVISIONAL = "It has too few matches for its rating to be sure.";

export const signed = (value) => (value > 0 ? `+${Math.round(value)}` : `${Math.round(value)}`.replace("-", "−"));

function attendance({ absent, walkovers, absences }) {
  if (absent) return [" ", h("span.pill.bad", "absent")];
  return [[walkovers, "walkover"], [absences, "absence"]].filter(([count]) => count)
    .map(([count, noun]) => [" ", h("span.pill", plural(count, noun))]);
}

export function standings(rows, brief) {
  if (!rows.length) return empty("Nobody has a working bot yet.");
  const isLadder = "provisional" in rows[0];
  return table([
    ["#", (row) => row.place, "soft"],
    ["Entrant", (row) => [name(row.name), row.withdrawn && [" ", h("span.pill.bad", row.withdrawn)], attendance(row),
      row.down && [" ", h("span.pill.bad", "down")], !brief && row.provisional && [" ", h("span.pill", { title: PROVISIONAL }, "provisional")]]],
    !brief && rows.some((row) => row.version) && ["Version", (row) => row.version ?? "", "number"],
    !isLadder && ["Points", (row) => h("b", +row.points.toFixed(2)), "number"],
    !brief && "buchholz" in rows[0] && ["Buchholz", (row) => +row.buchholz.toFixed(2), "number roomy"],
    !brief && ["Played", (row) => row.played, "number roomy"],
    ["W–D–L", (row) => `${row.wins}–${row.draws}–${row.losses}`, "number"],
    (!brief || isLadder) && ["Elo", (row) => (row.played || row.provisional ? [signed(row.elo), h("span.soft.small", ` ±${Math.round(row.elo_error)}`)] : "–"), "number"],
  ].filter(Boolean), rows);
}
