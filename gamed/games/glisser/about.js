// Glisser in words. static/rules.js describes what this exports.

import { plural } from "/static/parts.js";

export function about({ players, max_turns: turns, board }) {
  return {
    variant: players === 4 && "four players",
    aim: "Be the first to slide all your round pieces into the goal across the board, which is marked with ★ and your letter.",
    moves: [
      "On your turn, move one of your pieces or one of your square blocks: up, down, left or right.",
      "A piece slides on until something or the edge stops it. A block moves one cell, which must be empty.",
      "A piece scores, and is taken off, when it slides into the open side of the goal that it is aiming for. The goal in your own colour is the one that you defend.",
      "You may not fill the last cell through which another team can score.",
      "If you have no legal move, you are skipped.",
    ],
    settings: [
      players === 4
        ? "Four teams move in the order A, C, D, B. A faces D, and B faces C."
        : "The two teams are A, which starts, and D.",
      board && "The board is not the standard one.",
      `After ${plural(turns, "turn")} for each team, the one that has scored the most wins. If that is a tie, nobody does.`,
    ],
    late: "A team that runs out of time is out.",
  };
}
