// A connection to an arena that outlives a lost network, a locked screen and a reload.
// docs/resuming.md describes the exchange, and gamed/net/resumption.py is its other end.

import { path, query, reportConnection, socket, whenVisible } from "./api.js";
import { sleep } from "./dom.js";

const GRANTED = "# resumable ";
const RESUMED = "# resumed ";
const REFUSED = "# There is nothing to come back to.";
const SIGNAL = "\x1e";
const SIGNAL_EVERY_MS = 1000;
// The daemon answers each signal, so a socket that leaves this many unanswered is dead.
const MOST_UNANSWERED = 4;
const RETRY_MS = 400;

const bytesOf = (text) => new TextEncoder().encode(text);

export class SeatConnection {
  /** Whether lines can get through just now. Any that are sent meanwhile go later. */
  isConnected = false;
  #arena;
  #place;
  #handlers;
  #socket;
  #unanswered = 0;
  #ending;

  /**
   * `place` is all that is needed to come back. It starts as {}, is changed in place, and can be
   * kept as JSON. The handlers are:
   *   opened()       the arena can be written to, for the first time
   *   heard(line)    a line has come
   *   changed()      the place or isConnected has changed
   */
  constructor(arena, place, handlers) {
    [this.#arena, this.#place, this.#handlers] = [arena, place, handlers];
    Object.assign(place, { received: 0, sent: "", ...place });
  }

  /**
   * Resolves to how it ended: "closed" by the daemon, "left" by leave(), "unreachable" if it never
   * opened, or "forgotten" if the daemon no longer has its place.
   */
  async run({ login }) {
    const timer = setInterval(() => this.#signal(), SIGNAL_EVERY_MS);
    if (!this.#place.secret) await this.#useSocket(login);
    for (let tries = 0; this.#place.secret && !this.#ending; tries++) {
      // A copy of this tab has the secret too, and only the one in sight should use it.
      await whenVisible();
      if (tries) await sleep(RETRY_MS);
      await this.#useSocket(false);
    }
    clearInterval(timer);
    reportConnection(this, true);
    return this.#ending ?? "unreachable";
  }

  send(line) {
    const text = line.replaceAll(SIGNAL, " ");
    this.#place.sent += `${text}\n`;
    this.#handlers.changed();
    if (this.isConnected) this.#socket.send(text);
  }

  leave() {
    this.#ending ??= "left";
    if (this.isConnected) this.#socket.send(`${SIGNAL}bye`);
    this.#abandonSocket();
  }

  /** Resolves when the socket has ended, or has been given up. */
  #useSocket(login) {
    const address = path`/play/${this.#arena}` + query({ ids: true, login });
    const { secret, received } = this.#place;
    const greeting = [];
    this.#socket = socket(address);
    this.#unanswered = 0;
    this.#socket.onopen = () =>
      this.#socket.send(secret ? `/resume ${secret} ${received}` : "/resumable");
    this.#socket.onmessage = ({ data }) => {
      this.#unanswered = 0;
      if (this.isConnected) this.#hear(data);
      else if (data.startsWith(GRANTED)) this.#begin(data.slice(GRANTED.length), greeting);
      else if (data.startsWith(RESUMED)) this.#resume(+data.slice(RESUMED.length));
      else if (data === REFUSED) this.#ending = "forgotten";
      else greeting.push(data);
    };
    return new Promise((resolve) => {
      this.#socket.onclose = () => {
        this.#setConnected(false);
        resolve();
      };
    });
  }

  #begin(secret, greeting) {
    this.#place.secret = secret;
    this.#setConnected(true);
    this.#handlers.opened();
    for (const line of greeting) this.#handlers.heard(line);
  }

  #resume(arrived) {
    const sent = bytesOf(this.#place.sent);
    if (arrived > sent.length) {
      this.#ending = "forgotten"; // A copy of this tab has played on.
      this.#abandonSocket();
      return;
    }
    if (arrived < sent.length) this.#socket.send(sent.slice(arrived));
    this.#setConnected(true);
  }

  #hear(line) {
    if (line === `${SIGNAL}bye`) this.#ending ??= "closed";
    if (line.startsWith(SIGNAL)) return;
    this.#place.received += bytesOf(line).length + 1;
    this.#handlers.heard(line);
  }

  #signal() {
    if (++this.#unanswered > MOST_UNANSWERED) this.#abandonSocket();
    else if (this.isConnected) this.#socket.send(`${SIGNAL}seen ${this.#place.received}`);
  }

  /** On a dead network a socket can take minutes to close, so this doesn't wait for that. */
  #abandonSocket() {
    const old = this.#socket;
    const onclose = old?.onclose;
    if (!onclose) return;
    Object.assign(old, { onopen: null, onmessage: null, onclose: null });
    old.close();
    onclose();
  }

  #setConnected(isConnected) {
    this.isConnected = isConnected;
    reportConnection(this, isConnected || Boolean(this.#ending));
    this.#handlers.changed();
  }
}
