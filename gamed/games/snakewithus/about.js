// Snakewithus in words. static/rules.js describes what this exports.

import { AIM, turnLimit } from "/games/snakes/about.js";

export function about({ width, height, max_turns: turns }) {
  return {
    aim: AIM,
    moves: [
      "On each turn, all the snakes move at once, by one square: north, south, east or west.",
      "A snake starts one square long, and grows by one on the turn after it eats. Food appears on one turn in four.",
      "It dies if its head leaves the board or shares a square with any snake. When heads meet, all of them die.",
    ],
    settings: [`The board is ${width} by ${height}.`, turnLimit(turns, "turn")],
    late: "A snake that makes no move in time dies.",
  };
}
