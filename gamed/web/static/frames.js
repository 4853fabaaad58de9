// Keeps one match's state and its frames. A frame is a position, with the answers that led to it
// and the clocks. The newest frames of a live match come over a WebSocket. Any others are fetched
// when they are needed, a page at a time.

import { get, path, Refusal, reportConnection, socket } from "./api.js";
import { sleep } from "./dom.js";

const FRAMES_PER_PAGE = 50;
const MOST_FRAMES_KEPT = 3000;

export class ReplayFrames {
  #byTurn = new Map();
  #fetching = new Map();
  #socket;
  #closed = false;
  /** If the frames can't be had, a message that says why. */
  problem;
  onchange = () => {};

  static async open(id) {
    const frames = new ReplayFrames();
    Object.assign(frames, { id, lastTurnAt: performance.now() });
    frames.#merge({ match: await get(path`/api/matches/${id}/state`) });
    if (frames.live) frames.#follow();
    return frames;
  }

  get live() {
    return this.match.status === "live";
  }

  /** Returns the frame if it has been loaded. Otherwise this starts to fetch it, and onchange is called when it comes. */
  frame(turn) {
    if (!this.#byTurn.has(turn) && turn <= this.turns && !this.problem) this.load(turn);
    return this.#byTurn.get(turn);
  }

  load(turn) {
    const page = Math.floor(turn / FRAMES_PER_PAGE);
    if (!this.#fetching.has(page)) {
      let start = page * FRAMES_PER_PAGE;
      while (start < turn && this.#byTurn.has(start)) start++;
      if (!this.live) start = page * FRAMES_PER_PAGE;
      const fetched = get(path`/api/matches/${this.id}/frames?start=${start}`).catch((refusal) => {
        this.problem = refusal.message;
        return {};
      });
      this.#fetching.set(page, fetched.then((update) => {
        this.#fetching.delete(page);
        this.#merge(update);
      }));
    }
    return this.#fetching.get(page);
  }

  close() {
    this.#closed = true;
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.close();
    reportConnection(this, true);
  }

  #merge({ match, turns, frames = [] }) {
    if (match) this.match = match;
    const known = Math.max(this.turns ?? 0, turns ?? match?.turns ?? 0);
    if (known !== this.turns) Object.assign(this, { turns: known, lastTurnAt: performance.now() });
    for (const frame of frames) this.#byTurn.set(frame.turn, frame);
    for (const turn of this.#byTurn.keys()) {
      if (this.#byTurn.size <= MOST_FRAMES_KEPT) break;
      this.#byTurn.delete(turn);
    }
    if (!this.#closed) this.onchange();
  }

  async #follow() {
    while (this.live && !this.#closed) {
      this.#socket = socket(path`/api/matches/${this.id}/feed`);
      this.#socket.onopen = () => (this.#closed ? this.close() : reportConnection(this, true));
      this.#socket.onmessage = (event) => this.#merge(JSON.parse(event.data));
      await new Promise((resolve) => (this.#socket.onclose = resolve));
      if (!this.live || this.#closed) break;
      reportConnection(this, false);
      await sleep(1000);
      try {
        this.#merge({ match: await get(path`/api/matches/${this.id}/state`) });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.problem = "The daemon stopped before this match ended, so it has no result.";
        this.#merge({ match: { ...this.match, status: "aborted", detail: "the daemon stopped" } });
      }
    }
    reportConnection(this, true);
  }
}
