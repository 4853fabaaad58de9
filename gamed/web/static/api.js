// Requests to the daemon, and the banner that shows while it can't be reached.

import { sleep } from "./dom.js";

/** An error whose message is meant for the user, such as one that the API answered with. */
export class Refusal extends Error {}

const RETRY_MS = 1500;
const FIRST_PATIENCE_MS = 15000;

const failing = new Set();

/**
 * The banner shows for as long as any request or socket is failing. `source` identifies which one
 * this is.
 */
export function reportConnection(source, works) {
  if (works) failing.delete(source);
  else failing.add(source);
  document.getElementById("offline").hidden = failing.size === 0;
}

/** A template tag that percent-encodes each value: path`/match/${id}` */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** A query string, which leaves out empty values. */
export const query = (values) =>
  `?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

export const socket = (where) =>
  new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}${where}`);

async function read(response) {
  const data = await response.json();
  if (!response.ok) throw new Refusal(data.error.message);
  return data;
}

async function request(where, options) {
  try {
    return await read(await fetch(where, options));
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("The daemon can't be reached.");
  }
}

export const send = (method, where, body = {}) =>
  request(where, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  });

export const upload = (where, file) =>
  request(where, {
    method: "POST",
    body: file,
    headers: { "Content-Type": "application/octet-stream" },
  });

/**
 * Fetches JSON, and keeps trying until the daemon answers. A status from 502 up counts as no
 * answer. So does silence, which is all that a cut network gives. After that, it waits longer the
 * next time.
 */
export async function get(where) {
  const source = Symbol();
  let patience = FIRST_PATIENCE_MS;
  try {
    for (;;) {
      try {
        const response = await fetch(where, { signal: AbortSignal.timeout(patience) });
        if (response.status < 502) return await read(response);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        if (error.name === "TimeoutError") patience *= 2;
      }
      reportConnection(source, false);
      await sleepUntilBack(RETRY_MS);
    }
  } finally {
    reportConnection(source, true);
  }
}

export async function whenVisible() {
  while (document.hidden) await sleep(300);
}

/** Sleeps, but wakes early if the reader comes back to the page, or the network comes back. */
async function sleepUntilBack(ms) {
  const listening = new AbortController();
  const back = new Promise((resolve) => {
    addEventListener("online", resolve, { signal: listening.signal });
    document.addEventListener("visibilitychange", resolve, { signal: listening.signal });
  });
  await Promise.race([sleep(ms), back]);
  listening.abort();
}

/**
 * Does the work now, and then every `ms` while the page is visible, until it returns false. `ms`
 * may be a function that gives each wait. Only the first run is awaited, and only its refusal is
 * thrown.
 */
export async function keepUpdating(work, ms = 2500) {
  if ((await work()) !== false) repeat(work, ms);
}

async function repeat(work, ms) {
  for (;;) {
    await sleepUntilBack(typeof ms === "function" ? ms() : ms);
    await whenVisible();
    try {
      if ((await work()) === false) return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

let catalogue;
export const games = () => (catalogue ??= get("/api/games"));

export async function arenaNamed(name) {
  return (await get("/api/arenas")).arenas.find((arena) => arena.name === name);
}
