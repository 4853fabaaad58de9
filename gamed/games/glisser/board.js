// Draws a Glisser position as SVG, and lets a person choose a move on it.
// static/viewer.js and static/play.js describe what this exports.

import { put, s, useStyles } from "/static/dom.js";
import { colour } from "/static/viewer.js";

await useStyles("/games/glisser/board.css");

// The degrees by which a goal's shape is rotated, for each side that it can open on.
const GOAL_ROTATIONS = { D: 0, L: 90, U: 180, R: 270 };
const ARROWS = { ArrowLeft: "L", ArrowRight: "R", ArrowUp: "U", ArrowDown: "D" };

// Each team scores in the goals of the one that it faces.
const FACING = { A: "D", D: "A", B: "C", C: "B" };

const teamColour = (team) => colour("ADBC".indexOf(team.toUpperCase()));

function shape({ kind, team }) {
  return s(
    "g.thing",
    { class: `${kind} ${teamColour(team)}` },
    kind === "piece"
      ? s("circle", { r: 0.41 })
      : s("rect", { x: -0.36, y: -0.36, width: 0.72, height: 0.72, rx: 0.1 }),
    s("text", { y: 0.16 }, team.toUpperCase()),
  );
}

export function board() {
  const [trail, objects, choices] = [s("g"), s("g"), s("g")];
  const element = s("svg.glisser", { role: "group", "aria-label": "The board" });
  let drawnView, movingShape, offeredView;

  function drawGrid({ width, height, goals }) {
    let cells = "";
    for (let x = 0; x < width; x++)
      for (let y = 0; y < height; y++) cells += `M${x - 0.47} ${y - 0.47}h.94v.94h-.94z`;
    const labels = (count, place) =>
      Array.from(
        { length: count },
        (_, index) => (count <= 25 || index % 5 === 0) && s("text.label", place(index), index),
      );
    element.setAttribute("viewBox", `-1.2 -1.2 ${width + 0.9} ${height + 0.9}`);
    put(
      element,
      s("path.cells", { d: cells }),
      labels(width, (x) => ({ x, y: -0.7 })),
      labels(height, (y) => ({ x: -0.85, y: y + 0.12 })),
      goals.map(({ team, opens, x, y }) =>
        s(
          "g.goal",
          { class: teamColour(team), transform: `translate(${x} ${y})` },
          s(
            "title",
            `${team.toUpperCase()} defends this goal, and ${FACING[team.toUpperCase()]} scores in it`,
          ),
          s("path", { d: "M-.42 .47V-.42H.42V.47", transform: `rotate(${GOAL_ROTATIONS[opens]})` }),
          s(
            "text.scorer",
            { class: teamColour(FACING[team.toUpperCase()]), y: 0.14 },
            `★${FACING[team.toUpperCase()]}`,
          ),
        ),
      ),
      trail,
      objects,
      choices,
    );
  }

  function draw(view, before, progress) {
    const { last } = view;
    if (view !== drawnView) {
      if (!drawnView) drawGrid(view);
      drawnView = view;
      const moved = last && before?.objects.find((object) => object.id === last.id);
      movingShape = moved && s("g", shape(moved));
      const unmoved = view.objects.filter((object) => object.id !== moved?.id);
      put(
        objects,
        unmoved.map((object) =>
          s("g", { transform: `translate(${object.x} ${object.y})` }, shape(object)),
        ),
        movingShape,
      );
      put(
        trail,
        last &&
          s(
            "g",
            { class: teamColour(view.seats[last.seat].team) },
            s("polyline.trail", { points: `${last.from} ${last.to}` }),
            last.scores && s("text.scored", { x: last.to[0], y: last.to[1] + 0.25 }, "★"),
          ),
      );
    }
    if (movingShape) {
      const eased = 1 - (1 - progress) ** 2;
      movingShape.setAttribute(
        "transform",
        `translate(${last.from.map((value, axis) => value + (last.to[axis] - value) * eased)})`,
      );
      movingShape.setAttribute("opacity", last.scores ? Math.min(1, 5 * (1 - progress)) : 1);
    }
  }

  function offer(view, onMove) {
    if (view === offeredView) return;
    offeredView = view;
    const targets = s("g");
    const circleButton = (kind, [cx, cy], label, action, attributes) =>
      s(`circle.${kind}`, {
        cx,
        cy,
        r: 0.47,
        role: "button",
        "aria-label": label,
        onclick: action,
        ...attributes,
      });
    const pick = (moves) =>
      put(
        targets,
        s("circle.picked", { cx: moves[0].from[0], cy: moves[0].from[1], r: 0.5 }),
        moves.map((move) => [
          s("polyline.way", { points: `${move.from} ${move.to}` }),
          circleButton("target", move.to, `Move ${move.move}`, () => onMove(move.move)),
        ]),
      );
    const movesByObject = [...Map.groupBy(view?.legal ?? [], (move) => move.id).values()];
    const hadFocus = choices.contains(document.activeElement) || element === document.activeElement;
    put(
      choices,
      movesByObject.map((moves) =>
        circleButton("movable", moves[0].from, `Pick ${moves[0].from}`, () => pick(moves), {
          tabindex: 0,
          onfocus: () => pick(moves),
          onkeydown(event) {
            const move = moves.find((candidate) => candidate.move.endsWith(ARROWS[event.key]));
            if (ARROWS[event.key]) event.preventDefault();
            if (move) onMove(move.move);
          },
        }),
      ),
      targets,
    );
    element.setAttribute("tabindex", -1);
    if (hadFocus) element.focus({ preventScroll: true });
  }
  return { element, draw, offer };
}

export const badge = (view, seat) => ({
  label: view.seats[seat].team,
  colour: teamColour(view.seats[seat].team),
});

export function seat(view, index) {
  const { team, score, pieces, out } = view.seats[index];
  const rest = out ? "out" : `${pieces} to go, into ★${team}`;
  return { out, mover: view.mover === index, text: `${score} scored · ${rest}` };
}
