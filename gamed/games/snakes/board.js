// Draws the board of every snake game as SVG, on hexagons or on squares.

import { put, s, useStyles } from "/static/dom.js";
import { playerTitle, words } from "/static/parts.js";
import { colour, letter } from "/static/viewer.js";

await useStyles("/games/snakes/board.css");

const ROOT3 = Math.sqrt(3);
// Each seat has a pattern along its body, so that snakes differ in more than colour.
const DASH_PATTERNS = [null, "0.01 0.7", "0.45 0.55", "3 0.01"];

// A layout has `centreOf`, which gives the centre of a point's cell in SVG units, `cells`, which is
// the path that outlines every cell, and the `viewBox`.
function hexagonLayout({ radius }) {
  const centreOf = ([x, y]) => [(x * ROOT3) / 2, y + x / 2];
  const side = 0.94 / ROOT3;
  const outline = `m${-side} 0l${side / 2} -.47h${side}l${side / 2} .47l${-side / 2} .47h${-side}z`;
  let cells = "";
  for (let x = -radius; x <= radius; x++) {
    for (let y = Math.max(-radius, -x - radius); y <= Math.min(radius, radius - x); y++) cells += `M${centreOf([x, y]).join(" ")}${outline}`;
  }
  const [halfWidth, halfHeight] = [(radius * ROOT3) / 2 + 1, radius + 1];
  return { centreOf, cells, viewBox: [-halfWidth, -halfHeight, 2 * halfWidth, 2 * halfHeight] };
}

function squareLayout({ width, height }) {
  let cells = "";
  for (let x = 0; x < width; x++) for (let y = 0; y < height; y++) cells += `M${x - 0.47} ${y - 0.47}h.94v.94h-.94z`;
  return { centreOf: (point) => point, cells, viewBox: [-0.8, -0.8, width + 0.6, height + 0.6] };
}

const interpolate = (from, to, progress) => from.map((value, axis) => value + (to[axis] - value) * progress);

export function board(match) {
  const food = s("path.food");
  const snakes = match.players.map((player, seat) => {
    const marking = DASH_PATTERNS[seat % DASH_PATTERNS.length];
    const [body, pattern] = [s("polyline.body"), s("polyline.marking", { "stroke-dasharray": marking, visibility: !marking && "hidden" })];
    const head = s("g", s("circle", { r: 0.56 }), s("text", { y: 0.26 }, letter(seat)));
    return { body, pattern, head, group: s("g", { class: colour(seat) }, s("title", playerTitle(player, match)), body, pattern, head) };
  });
  const element = s("svg.snakes", { role: "img", "aria-label": "The board" });
  let layout, drawnView;

  function draw(view, before, progress) {
    if (!layout) {
      layout = (view.grid.tiling === "hexagon" ? hexagonLayout : squareLayout)(view.grid);
      element.setAttribute("viewBox", layout.viewBox.join(" "));
      put(element, s("path.cells", { d: layout.cells }), food, snakes.map((snake) => snake.group));
    }
    // On a large grid, heads and food are drawn oversize, so that they can still be made out.
    const zoom = Math.min(2.4, Math.max(1, layout.viewBox[3] / 30));
    if (view !== drawnView) {
      drawnView = view;
      food.setAttribute("d", view.food.map((point) => `M${layout.centreOf(point).join(" ")}h0`).join(""));
      food.setAttribute("stroke-width", view.food.length < 8 ? 0.62 * zoom : 0.55);
    }
    view.snakes.forEach((snake, seat) => {
      const { group, body, pattern, head } = snakes[seat];
      const oldPoints = before?.snakes[seat].body.map(layout.centreOf) ?? [];
      let points = snake.body.map(layout.centreOf);
      if (!points.length) points = oldPoints; // It died in this turn, and is left there faintly.
      else if (oldPoints.length && progress < 1) {
        points = [interpolate(oldPoints[0], points[0], progress), ...points.slice(1), interpolate(oldPoints.at(-1), points.at(-1), progress)];
      }
      group.setAttribute("display", points.length ? "inline" : "none");
      group.setAttribute("opacity", snake.alive ? 1 : 1 - 0.7 * progress);
      if (!points.length) return;
      for (const line of [body, pattern]) line.setAttribute("points", points.join(" "));
      head.setAttribute("transform", `translate(${points[0]}) scale(${zoom})`);
    });
  }
  return { element, draw };
}

export function seat(view, index) {
  const { length, alive, cause, health } = view.snakes[index];
  return { out: !alive, text: `length ${length}${alive ? (health == null ? "" : ` · health ${health}`) : ` · ${words(cause)}`}` };
}
