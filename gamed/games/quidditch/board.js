// Draws a Quidditch match: the two scores, and the rolls of the last turn.

import { h, put, useStyles } from "/static/dom.js";
import { name } from "/static/parts.js";
import { colour, letter } from "/static/viewer.js";

await useStyles("/games/quidditch/board.css");

const CATCH = 3; // The outcome of the roll that catches the snitch.

export function board() {
  const element = h(".quidditch");
  let drawnView;
  function draw(view) {
    if (view === drawnView) return;
    drawnView = view;
    const teamScore = (seat) =>
      h(
        ".team",
        { class: colour(seat) },
        h("span.clip", name(view.teams[seat])),
        h("b", view.scores[seat]),
        h("span.soft.small", view.catcher === seat ? "★ caught the snitch" : "\u00a0"),
      );
    const rollItem = ({ seat, dice, line, outcome }) =>
      h(
        "li",
        { class: outcome === CATCH && "snitch" },
        h("span.badge", { class: colour(seat) }, letter(seat)),
        h(
          "span.dice",
          dice.map((pips) => h("i", pips)),
        ),
        h("span", line),
      );
    put(
      element,
      h(
        ".score",
        teamScore(0),
        h(
          "span.soft.small",
          view.turn ? `turn ${view.turn}` : "start",
          view.weather !== 0 && h("", `weather ${view.weather}`),
        ),
        teamScore(1),
      ),
      h(
        "ol.rolls",
        { tabindex: 0, "aria-label": "The rolls of this turn" },
        view.rolls.length
          ? view.rolls.map(rollItem)
          : h("li.soft", name(view.teams[view.starter]), " won the roll to start."),
      ),
    );
  }
  return { element, draw };
}

export const seat = (view, index) => ({
  text: `${view.scores[index]} points · Seeker's streak ${view.streaks[index]}`,
});

export const names = (view) => view.teams;
