// The page of a lobby, where people add webhook bots and start the match.

import { get, keepUpdating, path, query, Refusal, send } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { loggedInAs } from "./login.js";
import {
  card,
  copyable,
  empty,
  field,
  form,
  heading,
  playerName,
  plural,
  remark,
  sentence,
} from "./parts.js";
import { rulesCard } from "./rules.js";

const UPDATE_MS = 1500;
const FIELD_LABELS = { player_url: "The URL", token: "The token" };

export async function show(main, id) {
  const players = h("");
  let lobby;
  let isOpen = true;

  async function update() {
    try {
      lobby = await get(path`/api/lobbies/${id}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      isOpen = false;
      put(main, closedLobby(lobby?.arena));
      return false;
    }
    isOpen = !lobby.started;
    if (isOpen) refresh(players, playersCard(lobby, id, change));
    else location.replace(path`/match/${id}`);
    return isOpen;
  }

  /** Asks for a change to the lobby. If that works, no earlier error holds any longer. */
  async function change(method, where, body) {
    try {
      await send(method, where, body);
    } catch (refusal) {
      await update();
      throw new Refusal(inThePagesWords(refusal.message));
    }
    for (const error of main.querySelectorAll(".error")) put(error);
    await update();
  }

  await keepUpdating(update, UPDATE_MS);
  if (!isOpen) return;
  const { arena, game, settings } = lobby;
  const [account, rules] = await Promise.all([loggedInAs(), rulesCard(game, settings)]);
  put(
    main,
    h(
      ".stack",
      heading(`New game in ${arena}`),
      h(
        "p.soft",
        "Whoever has this page's address can add bots and start the game. It is stored, and not rated.",
      ),
      h(
        ".split",
        h(
          ".stack",
          card("Add a bot by its URL", botForm(id, account, settings.guests, change)),
          players,
        ),
        h(".stack", fromTerminal(id), rules),
      ),
    ),
  );
}

/** The API's messages name its keys, and tell a program which route to call next. */
function inThePagesWords(message) {
  const withoutRoutes = message.replace(/; (POST|PUT) \/game.*/, "");
  return sentence(
    withoutRoutes.replace(/^(player_url|token):/, (_, key) => `${FIELD_LABELS[key]}:`),
  );
}

function closedLobby(arena) {
  return h(
    ".stack",
    heading("This lobby is closed"),
    h("p", "A lobby lasts for an hour, or until the daemon restarts. NEW GAME makes another."),
    arena
      ? h("a", { href: path`/arena/${arena}` }, `Back to ${arena}`)
      : h("a", { href: "/" }, "Back to the arenas"),
  );
}

function botForm(id, account, takesGuests, change) {
  const add = async (fields, _, element) => {
    const given = Object.entries(fields).filter(([, value]) => value);
    await change("PUT", path`/game.addplayerurl/${id}`, {
      ...Object.fromEntries(given),
      new_seat: true,
    });
    // The URL stays, so that a bot can be added again to meet itself. The account must not.
    if (element.elements.token) element.elements.token.value = "";
    if (element.elements.login) element.elements.login.checked = false;
  };
  const url = h("input", {
    name: "player_url",
    required: true,
    inputmode: "url",
    autocapitalize: "none",
    placeholder: "http://localhost:8000",
  });
  const token = h("input", {
    name: "token",
    type: "password",
    autocomplete: "off",
    required: !account && !takesGuests,
  });
  const login =
    account &&
    h(
      "label.row.check",
      h("input", { name: "login", type: "checkbox", value: "true" }),
      "Play as ",
      h("b", playerName({ name: account })),
    );
  // Where every bot needs an account, the second one can't be the browser's own.
  const asksForToken = !account || !takesGuests;
  return form(
    add,
    h(
      ".row.low",
      field("URL", url, true),
      login,
      asksForToken && field("Token, for an account", token),
      h("button", "Add bot"),
    ),
  );
}

function playersCard({ players, seats }, id, change) {
  const remove = (_, name) => change("DELETE", path`/api/lobbies/${id}/players` + query({ name }));
  const act = (_, what) =>
    change("PUT", what === "start" ? path`/game.start/${id}` : path`/game.addhouse/${id}`);
  const line = (player) =>
    h(
      "li",
      { "data-key": player.name },
      h("b", playerName(player)),
      player.kind !== "guest" && h("span.pill", player.kind),
      h("button.slim", { value: player.name, "aria-label": `Remove ${player.name}` }, "Remove"),
    );
  return card(
    "Players",
    form(remove, players.length ? h("ol.lines", players.map(line)) : empty("Nobody yet.")),
    remark(`${players.length} of ${plural(seats, "seat")} taken.`),
    form(
      act,
      h(
        ".row",
        h("button", { value: "house", disabled: players.length >= seats }, "Add a house bot"),
        h("button.primary", { value: "start", disabled: !players.length }, "Start"),
      ),
    ),
  );
}

function fromTerminal(id) {
  const address = location.origin + path`/game.addplayerurl/${id}`;
  const curl = `curl -XPUT '${address}' -d '{"player_url": "http://localhost:8000"}' -H 'content-type: application/json'`;
  return card(
    "Or from a terminal",
    copyable(curl),
    remark("A bot on the arena's line port joins with:"),
    copyable(`/join ${id}`),
  );
}
