// Quidditch in words. static/rules.js describes what this exports.

import { plural } from "/static/parts.js";

export function about({ max_turns: turns, weather, single_roles: singleRoles }) {
  return {
    aim: "Pick the team that scores more. Dice play the match, which ends when a Seeker catches the snitch.",
    moves: [
      "In each turn, each team rolls two dice for a Chaser, a Beater, the Keeper and the Seeker, and adds that player's skill.",
      "A roll of 10 or more is a success, 7 to 9 a partial one, and 6 or less a failure. Each moves the scores by 10 or 20, but for a Seeker's.",
      "A Seeker's good rolls build a streak, which adds to its next. At 15 or more it catches the snitch, for 150 points.",
      "The higher score wins, whoever caught the snitch.",
    ],
    settings: [
      weather
        ? "The weather is rolled once, and may take 1 or 2 from every roll."
        : "There is no weather.",
      singleRoles
        ? "Only the first Chaser and the first Beater play."
        : "Chasers take turns, and so do Beaters.",
      `With no catch, a match ends after ${plural(turns, "turn")}.`,
    ],
    clock: ["There is no clock, since nobody makes a move."],
    entering: [
      "There is no bot to write. A team is a short JSON file.",
      "In an arena, press Play and fill in two teams, or send them to its port.",
    ],
  };
}
