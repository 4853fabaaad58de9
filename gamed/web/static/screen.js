// Choosing what to show of an arena, for the home page and the projector.

import { get, path, Refusal, whenVisible } from "./api.js";
import { Viewer } from "./viewer.js";

const seen = new Set();

/** A viewer on a live match, a result not yet shown, or an exhibition. With `any`, on an old result too. */
export async function nextViewer(arena, any) {
  await whenVisible();
  try {
    const { matches } = await get(path`/api/matches?arena=${arena}&limit=20`);
    const shown = matches.filter((match) => match.status !== "aborted" && !match.replaced && match.origin !== "practice" && !seen.has(match.id));
    const recent = (match) => Date.now() - new Date(match.ended) < 120000 && match.turns > 1;
    const id = (shown.find((match) => match.status === "live") ?? shown.find(recent))?.id
      ?? (await get(path`/api/arenas/${arena}/showing`)).id
      ?? (any && matches.find((match) => match.status === "finished" && !match.replaced)?.id);
    if (!id) return undefined;
    seen.add(id);
    return await Viewer.open(id);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
