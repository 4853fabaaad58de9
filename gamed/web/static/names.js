// Players' and entrants' names, and the links from them.

import { path, query } from "./api.js";
import { h } from "./dom.js";
import { name } from "./elements.js";

export const UNPROTECTED = "Guests' names are unprotected: anyone can play under one.";

export const isGuest = (player, where) => player.kind === "guest" && !where?.tournament;

/**
 * A player's name, marked if it is a guest's. The mark comes first, so that no long name can push
 * it out of sight. `where` is the match or the player's page that the name is from. A tournament's
 * entrants are stored as guests, but aren't marked, because the organiser chose their names.
 */
export function playerName(player, where, shown = name(player.name)) {
  const mark = isGuest(player, where) && [h("span.guest", { title: UNPROTECTED }, "guest"), " "];
  return [mark, shown];
}

/** Like playerName, but as plain text for a title. */
export const playerTitle = (player, where) =>
  isGuest(player, where) ? `${player.name} (guest)` : player.name;

function playerAddress(arena, who, kind) {
  // A browser takes . and .. in a path for folders, however they are encoded.
  if (who === "." || who === "..") return path`/player/${arena}` + query({ name: who, kind });
  return path`/player/${arena}/${who}` + (kind ? query({ kind }) : "");
}

export function playerLink(arena, player, where) {
  const link = h("a", { href: playerAddress(arena, player.name, player.kind) }, name(player.name));
  return playerName(player, where, link);
}

/** A link to an entrant's own page in a tournament, which has its matches and its losses. */
export const entrantLink = (tournament, who) =>
  h("a", { href: playerAddress(tournament, who) }, name(who));
