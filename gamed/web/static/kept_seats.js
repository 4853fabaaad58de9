// What this tab keeps of the match that its person is playing in each arena, so that it can come
// back after a reload or a visit to another page.

import { get, keepUpdating, path } from "./api.js";
import { h, refresh } from "./dom.js";

const PREFIX = "seat in ";

export const keptSeat = (arena) => JSON.parse(sessionStorage.getItem(PREFIX + arena));
export const keepSeat = (arena, state) =>
  sessionStorage.setItem(PREFIX + arena, JSON.stringify(state));
export const forgetSeat = (arena) => sessionStorage.removeItem(PREFIX + arena);

/** For every other page, a reminder of each match that was left running. */
export function seatReminders() {
  const arenas = Object.keys(sessionStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  return arenas
    .filter((arena) => keptSeat(arena).matchId && location.pathname !== path`/play/${arena}`)
    .map(reminder);
}

function reminder(arena) {
  const element = h("aside.reminder", { "aria-label": `Your match in ${arena}`, hidden: true });
  const { matchId } = keptSeat(arena);
  keepUpdating(async () => {
    const match = await get(path`/api/matches/${matchId}/state`).catch(() => undefined);
    const isLive = match?.status === "live";
    const [text, href, label] = isLive
      ? ["is still being played", path`/play/${arena}`, "Back to your seat"]
      : ["has ended", path`/match/${matchId}`, "See how"];
    refresh(element, `Your match in ${arena} ${text}. `, h("a", { href }, label));
    element.hidden = !match;
    if (!isLive) forgetSeat(arena);
    return isLive;
  });
  return element;
}
