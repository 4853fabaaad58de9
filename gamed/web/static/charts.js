// Line charts, drawn in SVG.

import { s } from "./dom.js";
import { duration } from "./parts.js";

/** Draws the axes, and returns them with the functions that turn values into coordinates. */
function plot({ width, height, xs: [x0, x1], ys: [y0, y1], ticks, show, label }) {
  const [left, bottom] = [50, height - 18];
  const x = (value) => +(left + ((width - left - 6) * (value - x0)) / (x1 - x0 || 1)).toFixed(1);
  const y = (value) => +(bottom - ((bottom - 12) * (value - y0)) / (y1 - y0 || 1)).toFixed(1);
  const chart = s(
    "svg.chart",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label.alt },
    ticks.map((tick) => [
      s("line.rule", { x1: left, x2: width - 6, y1: y(tick), y2: y(tick) }),
      s("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, show(tick)),
    ]),
    s("text", { x: left, y: height - 2 }, `${label.x} ${x0}`),
    x1 > x0 && s("text", { x: width - 6, y: height - 2, "text-anchor": "end" }, x1),
  );
  const points = (list) => list.map(([across, up]) => `${x(across)},${y(up)}`).join(" ");
  return { chart, x, y, points, left, right: width - 6 };
}

/** One player's answer times against the limit, on a logarithmic scale. */
export function answerTimes(moves, { limit, limitName, turns, slowest, colour }) {
  const scale = (ms) => Math.log10(Math.max(ms, 0.1));
  const top = Math.max(scale(Math.max(limit ?? 0, slowest)), 1);
  const ticks = [-1, 1, 3, 5].filter((tick) => tick <= top);
  const { chart, x, y, points, left, right } = plot({
    width: 340,
    height: 104,
    xs: [1, turns],
    ys: [-1, top],
    ticks,
    show: (tick) => duration(10 ** tick),
    label: { x: "turn", alt: "The time of each answer" },
  });
  // In a long match, one point stands for several turns. It shows a fault if there was one, or else
  // the slowest answer.
  const stride = Math.ceil(turns / 120);
  moves = [...Map.groupBy(moves, (move) => Math.floor(move.turn / stride)).values()].map(
    (group) =>
      group.find((move) => move.fault) ?? group.reduce((a, b) => (b.time_ms > a.time_ms ? b : a)),
  );
  const line = moves.map((move) => [move.turn, scale(move.time_ms)]);
  chart.classList.add(colour);
  if (limit) {
    chart.append(
      s("line.limit", { x1: left, x2: right, y1: y(scale(limit)), y2: y(scale(limit)) }),
      s(
        "text",
        { x: right, y: y(scale(limit)) - 3, "text-anchor": "end" },
        `${limitName} ${duration(limit)}`,
      ),
    );
  }
  chart.append(s("polyline.line", { points: points(line) }));
  moves.forEach((move, at) => {
    const [cx, cy] = [x(line[at][0]), y(line[at][1])];
    if (move.fault)
      chart.append(s("text.fault", { x: cx, y: cy + 4, "text-anchor": "middle" }, "✕"));
    else if (moves.length < 30) chart.append(s("circle.dot", { cx, cy, r: 2.2 }));
  });
  return chart;
}

export function ratingHistory(history) {
  const low = Math.min(...history.map((point) => point.rating - point.uncertainty));
  const high = Math.max(...history.map((point) => point.rating + point.uncertainty));
  const step = [50, 100, 250, 500, 1000, 5000].find((size) => (high - low) / size < 6);
  const ticks = [];
  for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) ticks.push(tick);
  const { chart, x, y, points } = plot({
    width: 340,
    height: 200,
    xs: [history[0].matches, history.at(-1).matches],
    ys: [low, high],
    ticks,
    show: String,
    label: { x: "match", alt: "The rating and its uncertainty after each match" },
  });
  const edge = (side) =>
    history.map((point) => [point.matches, point.rating + side * point.uncertainty]);
  chart.append(
    s("polygon.band", { points: points([...edge(1), ...edge(-1).reverse()]) }),
    s("polyline.line", { points: points(edge(0)) }),
    s("circle.dot", { cx: x(history.at(-1).matches), cy: y(history.at(-1).rating), r: 4 }),
  );
  return chart;
}

/** A sequential test's log-likelihood ratio after each pair of matches, between its two bounds. */
export function likelihoodRatio({ llr_history: history, lower, upper, elo0, elo1 }) {
  const ratios = history.map(([, ratio]) => ratio);
  const [pairs, latest] = history.at(-1);
  const { chart, x, y, points, left, right } = plot({
    width: Math.min(innerWidth - 50, 780),
    height: 220,
    xs: [0, pairs],
    ys: [Math.min(lower, ...ratios), Math.max(upper, ...ratios)],
    ticks: [lower, 0, upper],
    show: String,
    label: { x: "pairs of matches:", alt: "The log-likelihood ratio after each pair of matches" },
  });
  const bound = (value, text, offset) => [
    s("line.limit", { x1: left, x2: right, y1: y(value), y2: y(value) }),
    s("text", { x: left + 6, y: y(value) + offset }, text),
  ];
  chart.classList.add("ratio");
  chart.append(
    ...bound(upper, `H1: a lead of ${elo1} Elo`, 14),
    ...bound(lower, `H0: a lead of ${elo0} Elo`, -6),
    s("polyline.line", { points: points(history) }),
    s("circle.dot", { cx: x(pairs), cy: y(latest), r: 4 }),
  );
  return chart;
}
