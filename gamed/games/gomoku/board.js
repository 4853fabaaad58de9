// Draws a Gomoku position as SVG, and lets a person choose a move on it.
// static/viewer.js and static/play.js describe what this exports.

import { put, s, useStyles } from "/static/dom.js";

await useStyles("/games/gomoku/board.css");

const COLOURS = ["black", "white"];
const coarsePointer = matchMedia("(pointer: coarse)");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isSamePoint = (one, other) => String(one) === String(other);

function forbiddenMark([x, y]) {
  return s(
    "path.forbidden",
    { d: `M${x - 0.2} ${y - 0.2}l.4 .4m0 -.4l-.4 .4` },
    s("title", `${x},${y} is forbidden to black`),
  );
}

/**
 * A faint stone, with lines that show its place around a finger, and a prompt in the other half of
 * the board.
 */
function previewOf([x, y], colour, size) {
  const [middle, textSize] = [(size - 1) / 2, size / 22];
  const promptY = y > middle ? size * 0.1 : size * 0.85;
  return [
    s("path", { d: `M${x} 0V${size - 1}M0 ${y}H${size - 1}` }),
    s("circle", { class: colour, cx: x, cy: y, r: 0.45 }),
    s(
      "text.prompt",
      { x: middle, y: promptY, "font-size": textSize, "stroke-width": textSize / 3 },
      "Tap it again to play",
    ),
  ];
}

export function board(match) {
  const { size } = match.settings;
  const lines = Array.from({ length: size }, (_, line) => line);
  const labelled = lines.filter((line) => size <= 25 || line % 5 === 0);
  const [stones, marks, preview] = [s("g"), s("g"), s("g.preview")];
  const cursor = s("circle.cursor", { r: 0.44, display: "none" });
  const element = s(
    "svg.gomoku",
    { viewBox: `-1.3 -1.3 ${size + 1.1} ${size + 1.1}`, role: "img", "aria-label": "The board" },
    s("rect.wood", { x: -1.3, y: -1.3, width: size + 1.1, height: size + 1.1, rx: size / 50 }),
    s("path.grid", {
      d: lines.map((line) => `M${line} 0V${size - 1}M0 ${line}H${size - 1}`).join(""),
    }),
    labelled.map((line) => [
      s("text", { x: line, y: -0.66 }, line),
      s("text", { x: -0.85, y: line + 0.13 }, line),
    ]),
    stones,
    marks,
    preview,
    cursor,
  );
  // offeredView is the position in which the person may move, and is unset at other times.
  let drawnView, offeredView, onMove;
  let cursorPoint = [size >> 1, size >> 1];
  // A finger hides the point that it touches, so its first tap only previews a stone there.
  let previewedPoint;

  function draw(view, before, progress) {
    if (view !== drawnView) {
      drawnView = view;
      // Stones never move, so only those that differ from the last drawing are touched.
      while (stones.children.length > view.stones.length) stones.lastChild.remove();
      stones.lastChild?.setAttribute("r", 0.45);
      for (let number = stones.children.length; number < view.stones.length; number++) {
        const [cx, cy] = view.stones[number];
        stones.append(s("circle.stone", { class: COLOURS[number % 2], cx, cy, r: 0.45 }));
      }
      const last = view.stones.at(-1);
      put(
        marks,
        (view.forbidden ?? []).map(forbiddenMark),
        view.row.length > 0 && s("polyline.row", { points: view.row.join(" ") }),
        last && s("circle.last", { cx: last[0], cy: last[1], r: 0.13 }),
      );
    }
    if (before?.stones.length !== view.stones.length)
      stones.lastChild?.setAttribute("r", 0.45 * (1.35 - 0.35 * progress));
  }

  function canPlayAtCursor() {
    if (!offeredView || cursorPoint.some((value) => value < 0 || value >= size)) return false;
    const forbidden = COLOURS[offeredView.mover] === "black" ? (offeredView.forbidden ?? []) : [];
    return ![...offeredView.stones, ...forbidden].some((point) => isSamePoint(point, cursorPoint));
  }
  function showPreview(point) {
    previewedPoint = point;
    put(preview, point && previewOf(point, COLOURS[offeredView.mover], size));
  }
  function playAtCursor() {
    showPreview(undefined);
    onMove(cursorPoint);
  }
  function moveCursor(point) {
    cursorPoint = point;
    Object.entries({
      cx: cursorPoint[0],
      cy: cursorPoint[1],
      display: offeredView ? "inline" : "none",
      opacity: canPlayAtCursor() ? 1 : 0.3,
    }).forEach(([key, value]) => cursor.setAttribute(key, value));
    element.setAttribute("aria-label", `The board. The cursor is on ${cursorPoint}.`);
  }
  function pointOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      element.getScreenCTM().inverse(),
    );
    return [x, y].map((value) => Math.round(value) + 0); // Adding 0 turns -0 into 0.
  }
  const clampToBoard = (cell) => cell.map((value) => Math.max(0, Math.min(size - 1, value)));
  element.addEventListener(
    "pointermove",
    (event) => offeredView && moveCursor(clampToBoard(pointOf(event))),
  );
  element.addEventListener("click", (event) => {
    if (!offeredView) return;
    moveCursor(pointOf(event));
    const needsConfirming = event.pointerType === "touch" || coarsePointer.matches;
    if (!canPlayAtCursor()) showPreview(undefined);
    else if (needsConfirming && !isSamePoint(previewedPoint, cursorPoint)) showPreview(cursorPoint);
    else playAtCursor();
    moveCursor(clampToBoard(cursorPoint));
  });
  element.addEventListener("keydown", (event) => {
    if (ARROWS[event.key])
      moveCursor(clampToBoard(cursorPoint.map((value, axis) => value + ARROWS[event.key][axis])));
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (canPlayAtCursor()) playAtCursor();
    event.preventDefault();
  });

  function offer(view, callback) {
    if (!view || view.stones.length !== offeredView?.stones?.length) showPreview(undefined);
    [offeredView, onMove] = [view, callback];
    element.setAttribute("tabindex", 0);
    element.setAttribute("role", "application");
    moveCursor(cursorPoint);
  }
  return { element, draw, offer };
}

export const badge = (view, seat) => ({ label: "BW"[seat], colour: `gomoku-${COLOURS[seat]}` });
export const seat = (view, index) => ({ text: COLOURS[index], mover: view.mover === index });
