// The buttons that lead into an arena: one to play in it, and one to make a lobby.

import { path, send } from "./api.js";
import { h } from "./dom.js";
import { form } from "./parts.js";

export function arenaButtons(arena, game) {
  const newGame = async () => {
    const state = await send("POST", "/game", { arena: arena.name });
    location.href = path`/lobby/${state.id ?? state.game.id}`;
  };
  return [
    game.play &&
      arena.ports.length > 0 &&
      h("a.button.primary", { href: path`/play/${arena.name}` }, "Play"),
    game.lobby && form(newGame, h("button.primary", "NEW GAME")),
  ];
}
