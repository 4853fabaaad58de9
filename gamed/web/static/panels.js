// The panels around a viewer's board: the playback controls, the players, why the match ended and
// how long the answers took.

export { controls } from "./controls.js";
export { ending } from "./ending.js";
export { badge, seats } from "./seats.js";
export { timings } from "./timings.js";
