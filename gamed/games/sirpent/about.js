// Sirpent in words. static/rules.js describes what this exports.

import { AIM, turnLimit } from "/games/snakes/about.js";

export function about({ grid, max_rounds: rounds }) {
  const isHexagon = grid.tiling === "hexagon";
  return {
    aim: AIM,
    moves: [
      `In each round, all the snakes move at once, by one cell in any of ${isHexagon ? "six" : "four"} directions.`,
      "A snake starts one cell long, and grows by one for each food that it eats.",
      "It dies if its head leaves the grid or shares a cell with any snake. When heads meet, all of them die.",
      "A dead snake's body turns into food.",
    ],
    settings: [
      isHexagon
        ? `The grid is of hexagons, with a radius of ${grid.radius}.`
        : `The grid is ${grid.width} by ${grid.height} squares.`,
      turnLimit(rounds, "round"),
    ],
    late: "A snake that makes no move in time dies.",
  };
}
