// The snake games' board, of hexagons or of squares. A point becomes the centre of its cell.

import { put, s, useStyles } from "/static/dom.js";
import { playerTitle, words } from "/static/parts.js";
import { colour, letter } from "/static/viewer.js";

await useStyles("/games/snakes/board.css");

const ROOT3 = Math.sqrt(3);
const MARKINGS = [null, "0.01 0.7", "0.45 0.55", "3 0.01"];

function hexagons({ radius }) {
  const place = ([x, y]) => [(x * ROOT3) / 2, y + x / 2];
  const side = 0.94 / ROOT3;
  const outline = `m${-side} 0l${side / 2} -.47h${side}l${side / 2} .47l${-side / 2} .47h${-side}z`;
  let cells = "";
  for (let x = -radius; x <= radius; x++) {
    for (let y = Math.max(-radius, -x - radius); y <= Math.min(radius, radius - x); y++) cells += `M${place([x, y]).join(" ")}${outline}`;
  }
  const [across, down] = [(radius * ROOT3) / 2 + 1, radius + 1];
  return { place, cells, box: [-across, -down, 2 * across, 2 * down] };
}

function squares({ width, height }) {
  let cells = "";
  for (let x = 0; x < width; x++) for (let y = 0; y < height; y++) cells += `M${x - 0.47} ${y - 0.47}h.94v.94h-.94z`;
  return { place: (point) => point, cells, box: [-0.8, -0.8, width + 0.6, height + 0.6] };
}

const between = (from, to, progress) => from.map((value, axis) => value + (to[axis] - value) * progress);

export function board(match) {
  const food = s("path.food");
  const snakes = match.players.map((player, seat) => {
    const marking = MARKINGS[seat % MARKINGS.length];
    const [body, pattern] = [s("polyline.body"), s("polyline.marking", { "stroke-dasharray": marking, visibility: !marking && "hidden" })];
    const head = s("g", s("circle", { r: 0.56 }), s("text", { y: 0.26 }, letter(seat)));
    return { body, pattern, head, group: s("g", { class: colour(seat) }, s("title", playerTitle(player, match)), body, pattern, head) };
  });
  const element = s("svg.snakes", { role: "img", "aria-label": "The board" });
  let grid, drawn;

  function draw(view, before, progress) {
    if (!grid) {
      grid = (view.grid.tiling === "hexagon" ? hexagons : squares)(view.grid);
      element.setAttribute("viewBox", grid.box.join(" "));
      put(element, s("path.cells", { d: grid.cells }), food, snakes.map((snake) => snake.group));
    }
    // On a large grid, heads and food are drawn over size, so that they can still be made out.
    const zoom = Math.min(2.4, Math.max(1, grid.box[3] / 30));
    if (view !== drawn) {
      drawn = view;
      food.setAttribute("d", view.food.map((point) => `M${grid.place(point).join(" ")}h0`).join(""));
      food.setAttribute("stroke-width", view.food.length < 8 ? 0.62 * zoom : 0.55);
    }
    view.snakes.forEach((snake, seat) => {
      const { group, body, pattern, head } = snakes[seat];
      const old = before?.snakes[seat].body.map(grid.place) ?? [];
      let points = snake.body.map(grid.place);
      if (!points.length) points = old; // It died in this turn, and is left there faintly.
      else if (old.length && progress < 1) {
        points = [between(old[0], points[0], progress), ...points.slice(1), between(old.at(-1), points.at(-1), progress)];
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
