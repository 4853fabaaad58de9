// Draws the board of every snake game as SVG, on hexagons or on squares.

import { put, s, useStyles } from "/static/dom.js";
import { playerTitle, words } from "/static/parts.js";
import { colour, letter } from "/static/viewer.js";

await useStyles("/games/snakes/board.css");

const ROOT3 = Math.sqrt(3);
// Each seat has a pattern along its body, so that snakes differ in more than colour.
const DASH_PATTERNS = [null, "0.01 0.7", "0.45 0.55", "3 0.01"];
const HIGHEST_STACK_SHOWN = 7;
// A body that wraps is drawn this share of a step onward, which takes its round end to the edge.
const STUB = 0.3;

const square = (x, y) => `M${x - 0.47} ${y - 0.47}h.94v.94h-.94z`;

// A layout has `centreOf`, which gives the centre of a point's cell in SVG units, `cells`, which is
// the path that outlines every cell, and the `viewBox`.
function hexagonLayout({ radius }) {
  const centreOf = ([x, y]) => [(x * ROOT3) / 2, y + x / 2];
  const side = 0.94 / ROOT3;
  const outline = `m${-side} 0l${side / 2} -.47h${side}l${side / 2} .47l${-side / 2} .47h${-side}z`;
  let cells = "";
  for (let x = -radius; x <= radius; x++) {
    for (let y = Math.max(-radius, -x - radius); y <= Math.min(radius, radius - x); y++)
      cells += `M${centreOf([x, y]).join(" ")}${outline}`;
  }
  const [halfWidth, halfHeight] = [(radius * ROOT3) / 2 + 1, radius + 1];
  return { centreOf, cells, viewBox: [-halfWidth, -halfHeight, 2 * halfWidth, 2 * halfHeight] };
}

function squareLayout({ width, height }) {
  let cells = "";
  for (let x = 0; x < width; x++) for (let y = 0; y < height; y++) cells += square(x, y);
  return { centreOf: (point) => point, cells, viewBox: [-0.8, -0.8, width + 0.6, height + 0.6] };
}

const interpolate = (from, to, progress) =>
  from.map((value, axis) => value + (to[axis] - value) * progress);

// Hazards are one path for each height of stack, and a higher stack is darker. A small mark on each
// cell tells harm from healing without colour: a slash, or a plus.
function hazardPaths({ hazards = [], hazard_damage: damage }) {
  const squaresByStack = new Map();
  let marks = "";
  for (const [x, y, count] of hazards) {
    const stack = Math.min(count, HIGHEST_STACK_SHOWN);
    squaresByStack.set(stack, (squaresByStack.get(stack) ?? "") + square(x, y));
    marks += damage < 0 ? `M${x - 0.22} ${y}h.44m-.22 -.22v.44` : `M${x - 0.2} ${y + 0.2}l.4 -.4`;
  }
  const fills = [...squaresByStack].map(([stack, d]) =>
    s("path.stack", { d, "fill-opacity": 0.22 + 0.09 * stack }),
  );
  return hazards.length
    ? s(damage < 0 ? "g.hazards.healing" : "g.hazards", fills, s("path.marks", { d: marks }))
    : [];
}

// On a grid that wraps, this is the place just off the board that stands for `to`, seen from
// `from`.
function nearImage(from, to, { wraps, width, height }) {
  if (!wraps) return to;
  return to.map((value, axis) =>
    Math.abs(value - from[axis]) > 1.5
      ? value - Math.sign(value - from[axis]) * [width, height][axis]
      : value,
  );
}

// The line through a body. Where it wraps, it runs out over one edge and comes in over the other.
function bodyPath(points, grid) {
  const pieces = points.slice(1).map((to, index) => {
    const from = points[index],
      image = nearImage(from, to, grid);
    return String(image) === String(to)
      ? `L${to}`
      : `L${interpolate(from, image, STUB)}M${interpolate(to, nearImage(to, from, grid), STUB)}L${to}`;
  });
  return `M${points[0]}${pieces.join("")}`;
}

// A point on its way between two cells. Halfway over an edge, it changes sides.
function slide(from, to, progress, grid) {
  const ends = progress < 0.5 ? [from, nearImage(from, to, grid)] : [nearImage(to, from, grid), to];
  return interpolate(...ends, progress);
}

export function board(match) {
  const [hazards, food] = [s("g"), s("path.food")];
  const snakes = match.players.map((player, seat) => {
    const marking = DASH_PATTERNS[seat % DASH_PATTERNS.length];
    const [body, pattern] = [
      s("path.body"),
      s("path.marking", { "stroke-dasharray": marking, visibility: !marking && "hidden" }),
    ];
    const head = s("g", s("circle", { r: 0.56 }), s("text", { y: 0.26 }, letter(seat)));
    return {
      body,
      pattern,
      head,
      group: s(
        "g",
        { class: colour(seat) },
        s("title", playerTitle(player, match)),
        body,
        pattern,
        head,
      ),
    };
  });
  const element = s("svg.snakes", { role: "img", "aria-label": "The board" });
  let layout, drawnView;

  function draw(view, before, progress) {
    if (!layout) {
      layout = (view.grid.tiling === "hexagon" ? hexagonLayout : squareLayout)(view.grid);
      element.setAttribute("viewBox", layout.viewBox.join(" "));
      const { wraps, width, height } = view.grid;
      const edge = wraps
        ? s(
            "rect.wraps",
            { x: -0.65, y: -0.65, width: width + 0.3, height: height + 0.3 },
            s("title", "Each edge leads to the opposite one"),
          )
        : [];
      put(
        element,
        s("path.cells", { d: layout.cells }),
        edge,
        hazards,
        food,
        snakes.map((snake) => snake.group),
      );
    }
    // On a large grid, heads and food are drawn oversize, so that they can still be made out.
    const zoom = Math.min(2.4, Math.max(1, layout.viewBox[3] / 30));
    if (view !== drawnView) {
      drawnView = view;
      put(hazards, hazardPaths(view));
      food.setAttribute(
        "d",
        view.food.map((point) => `M${layout.centreOf(point).join(" ")}h0`).join(""),
      );
      food.setAttribute("stroke-width", view.food.length < 8 ? 0.62 * zoom : 0.55);
    }
    view.snakes.forEach((snake, seat) => {
      const { group, body, pattern, head } = snakes[seat];
      const oldPoints = before?.snakes[seat].body.map(layout.centreOf) ?? [];
      let points = snake.body.map(layout.centreOf);
      if (!points.length)
        points = oldPoints; // It died in this turn, and is left there faintly.
      else if (oldPoints.length && progress < 1) {
        points = [
          slide(oldPoints[0], points[0], progress, view.grid),
          ...points.slice(1),
          slide(oldPoints.at(-1), points.at(-1), progress, view.grid),
        ];
      }
      group.setAttribute("display", points.length ? "inline" : "none");
      group.setAttribute("opacity", snake.alive ? 1 : 1 - 0.7 * progress);
      if (!points.length) return;
      const path = bodyPath(points, view.grid);
      for (const line of [body, pattern]) line.setAttribute("d", path);
      head.setAttribute("transform", `translate(${points[0]}) scale(${zoom})`);
    });
  }
  return { element, draw };
}

export function seat(view, index) {
  const { length, alive, cause, health } = view.snakes[index];
  return {
    out: !alive,
    text: `length ${length}${alive ? (health == null ? "" : ` · health ${health}`) : ` · ${words(cause)}`}`,
  };
}
