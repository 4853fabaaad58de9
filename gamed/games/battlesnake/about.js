// Battlesnake in words. static/rules.js describes what this exports.

import { AIM, turnLimit } from "/games/snakes/about.js";
import { plural, words } from "/static/parts.js";

const WRAPS = "A head that leaves by one edge comes in at the opposite one.";
const CONSTRICTS = "Every snake grows on every turn and never starves, so no cell is ever freed.";

const shrinking = (turns) =>
  turns > 0 && `Every ${plural(turns, "turn")}, one more row or column at an edge becomes hazard.`;

function rulesetSentences(ruleset, shrinkEvery) {
  return [
    ruleset === "solo" && "The match goes on until no snake lives.",
    ruleset.startsWith("wrapped") && WRAPS,
    ruleset.endsWith("constrictor") && CONSTRICTS,
    ruleset === "royale" && shrinking(shrinkEvery),
  ];
}

/** A map of the organiser's own is an object, with its name and its picture. */
function mapSentence(map, shrinkEvery) {
  if (typeof map !== "string") return `The map is the organiser's own, ${map.name}.`;
  const byName = {
    standard: false,
    empty: "The map has no food and no hazards.",
    royale: shrinking(shrinkEvery),
    snail_mode: "Each tail leaves a trail of hazards, which fade by one a turn.",
    healing_pools: "The map has pools of hazard, which dry up one by one.",
    arcade_maze: "The map is a maze, whose walls are hazards.",
    hz_islands_bridges: "The map has four islands, with hazards between them.",
    hz_rivers_bridges: "The map has two rivers of hazards, with bridges.",
  };
  return byName[map] ?? `The map is ${words(map)}.`;
}

function foodSentence({ minimum_food: least, food_spawn_chance: chance }) {
  const topUp = least > 0 ? `Food is topped up to ${least}, and otherwise` : "Food";
  return `${topUp} appears with a chance of ${chance}% a turn.`;
}

export function about(settings) {
  const {
    width,
    height,
    max_turns: turns,
    ruleset = "standard",
    map = "standard",
    hazard_damage: damage,
    shrink_every: shrinkEvery,
  } = settings;
  const hasHazards = ruleset === "royale" || !["standard", "empty"].includes(map);
  const hasUsualFood =
    ["standard", "royale", "snail_mode", "healing_pools"].includes(map) &&
    !ruleset.endsWith("constrictor");
  const effect = damage < 0 ? `gives ${-damage}` : `takes ${damage}`;
  const modes = new Set([ruleset, map.name ?? map].filter((mode) => mode !== "standard"));
  const aim = ruleset.startsWith("wrapped")
    ? "Be the last snake alive. Keep clear of every snake, your own too."
    : AIM;
  return {
    variant: [...modes].map(words).join(", "),
    aim: ruleset === "solo" ? "Stay alive for as long as you can." : aim,
    moves: [
      "On each turn, all the snakes move at once, by one cell: up, down, left or right.",
      "A snake starts with 100 health, loses 1 a turn, and dies at 0. Food fills its health and makes it one longer.",
      "It dies if its head leaves the board or runs into a body. When heads meet, only a snake that is longer than the others lives.",
    ],
    settings: [
      `The board is ${width} by ${height}.`,
      ...new Set([...rulesetSentences(ruleset, shrinkEvery), mapSentence(map, shrinkEvery)]),
      hasHazards && `Each hazard under a head ${effect} health a turn.`,
      hasUsualFood && foodSentence(settings),
      turnLimit(turns, "turn"),
    ],
    late: "After a late or invalid reply, a snake goes on in the direction of its last move.",
  };
}
