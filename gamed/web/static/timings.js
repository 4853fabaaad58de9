// The panel that charts each player's answer times.

import { answerTimes } from "./charts.js";
import { h, put } from "./dom.js";
import { whenResultIsKnown } from "./ending.js";
import { card, duration, empty, playerName } from "./parts.js";
import { badge } from "./seats.js";

/** It is hidden until the match is over. */
export function timings(viewer) {
  const element = h("", { hidden: true });
  whenResultIsKnown(viewer, async () => {
    const { origin, players, limits, turns } = viewer.match;
    if (origin === "exhibition") return;
    const moves = await viewer.frames.moves();
    const slowest = moves.reduce((most, move) => Math.max(most, move.time_ms), 0);
    const scaleFor = ({ move, total }) => ({
      turns,
      slowest,
      limit: move ?? total,
      limitName: move ? "limit" : "whole clock",
    });
    const movesBySeat = Map.groupBy(moves, (move) => move.seat);
    const charts = players.map((player) =>
      playersChart(viewer, player, movesBySeat.get(player.seat) ?? [], scaleFor(limits[player.seat])),
    );
    element.hidden = !moves.length;
    put(element, card("Answer times", h(".cards", charts)));
  });
  return element;
}

function playersChart(viewer, player, moves, scale) {
  const times = moves.map((move) => move.time_ms).sort((a, b) => a - b);
  const median = times[Math.floor(times.length / 2)];
  const figures =
    moves.length > 0 &&
    h("span.soft.small", `median ${duration(median)}, slowest ${duration(times.at(-1))}`);
  return h(
    ".stack.tight",
    h(
      ".badged",
      badge(viewer, player.seat),
      h(".row.tight", h("b", playerName(player, viewer.match)), figures),
    ),
    moves.length
      ? answerTimes(moves, { ...scale, colour: viewer.badge(player.seat).colour })
      : empty("It made no move."),
  );
}
