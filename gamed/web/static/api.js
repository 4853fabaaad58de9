// Requests to the daemon, and the banner that shows while it can't be reached.

import { sleep } from "./dom.js";

/** An error whose message is meant for the user, such as one that the API answered with. */
export class Refusal extends Error {}

const failing = new Set();

/** The banner shows for as long as any request or socket is failing. `source` identifies which one this is. */
export function reportConnection(source, works) {
  if (works) failing.delete(source);
  else failing.add(source);
  document.getElementById("offline").hidden = failing.size === 0;
}

/** A template tag that percent-encodes each value: path`/match/${id}` */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** A query string, which leaves out empty values. */
export const query = (values) => `?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

export const socket = (where) => new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}${where}`);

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

export const send = (method, where, body = {}) => request(where, { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });

export const upload = (where, file) => request(where, { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } });

/** Fetches JSON, and keeps trying until the daemon answers. A status from 502 up counts as no answer. */
export async function get(where) {
  const source = Symbol();
  try {
    for (;;) {
      try {
        const response = await fetch(where);
        if (response.status < 502) return await read(response);
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      reportConnection(source, false);
      await sleep(1500);
    }
  } finally {
    reportConnection(source, true);
  }
}

export async function whenVisible() {
  while (document.hidden) await sleep(300);
}

/** Does the work now, and then every `ms` while the page is visible, until it returns false. Only the first run is awaited. */
export async function keepUpdating(work, ms = 2500) {
  let more = await work();
  (async () => {
    while (more !== false) {
      await sleep(ms);
      await whenVisible();
      more = await work().catch((error) => {
        if (!(error instanceof Refusal)) throw error;
      });
    }
  })();
}

let catalogue;
export const games = () => (catalogue ??= get("/api/games"));

export async function arenaNamed(name) {
  return (await get("/api/arenas")).arenas.find((arena) => arena.name === name);
}
