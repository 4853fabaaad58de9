// The page of a lobby, where people add webhook bots and start the match.

import { get, keepUpdating, path, send } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { loggedInAs } from "./login.js";
import { card, copyable, empty, field, form, heading, playerName } from "./parts.js";

export async function show(main, id) {
  const players = h("");
  let lobby;
  const update = async () => {
    lobby = await get(path`/api/lobbies/${id}`);
    if (lobby.started) {
      location.replace(path`/match/${id}`);
      return false;
    }
    refresh(players, lobby.players.length
      ? h("ol.lines", lobby.players.map((player) => h("li", h("b", playerName(player)), player.kind !== "guest" && h("span.pill", player.kind))))
      : empty(`Nobody yet. There are ${lobby.seats} seats.`));
    return true;
  };
  await keepUpdating(update, 1500);
  if (lobby.started) return;
  const account = await loggedInAs();
  const addBot = async (fields) => {
    await send("PUT", path`/game.addplayerurl/${id}`, Object.fromEntries(Object.entries(fields).filter(([, value]) => value)));
    await update();
  };
  const act = async (fields, what) => {
    await send("PUT", what === "start" ? path`/game.start/${id}` : path`/game.addhouse/${id}`);
    await update();
  };
  const curl = `curl -XPUT '${location.origin}${path`/game.addplayerurl/${id}`}' -d '{"player_url": "http://localhost:8000"}' -H 'content-type: application/json'`;
  put(main, h(".stack", heading(`New game in ${lobby.arena}`),
    h("p.soft", "Whoever has this page's address can add bots and start the game. It is stored, and not rated."),
    h(".split",
      h(".stack",
        card("Add a bot by its URL", form(addBot, h(".row.low",
          field("URL", h("input", { name: "player_url", required: true, inputmode: "url", placeholder: "http://localhost:8000" }), true),
          account ? h("label.row", h("input", { name: "login", type: "checkbox", value: "true" }), "Play as ", h("b", account))
            : field("Token, for an account", h("input", { name: "token", type: "password", autocomplete: "off" })),
          h("button", "Add bot")))),
        card("Or from a terminal", copyable(curl), h("p.soft.small", "A bot on the arena's line port joins with:"), copyable(`/join ${id}`))),
      card("Players", players, form(act, h(".row", h("button", { value: "house" }, "Add a house bot"), h("button.primary", { value: "start" }, "Start")))))));
}
