export * from "/games/snakes/board.js";

// A result names the turn of the request that a bot was answering, as the bot's own log would. The
// board shows what came of that move one turn later.
export const detail = (text) =>
  text.replace(/on turn (\d+)/g, (_, turn) => `in the move from turn ${turn} to ${+turn + 1}`);
