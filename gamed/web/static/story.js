// Tells a tournament on the projector, in order: who plays next, each match to its end, how things
// then stand, any later stages, and the winner. The daemon gives the standings as they were before
// each match, so it doesn't matter how far the real tournament is ahead.

import { get, path, Refusal } from "./api.js";
import { bracketTable, isDecided, roundTitle } from "./bracket.js";
import { h, sleep } from "./dom.js";
import { deadlineText, name, plural } from "./parts.js";
import { optional, pause, showMatch, showScreen } from "./projector_layout.js";
import { signed } from "./standings.js";
import { Viewer } from "./viewer.js";

const NEXT_UP_MS = 6000;
const END_OF_STAGE_MS = 10000;
const POLL_MS = 500;
const MOST_ROWS = 45;

export class Story {
  /** Whether it has nothing more to show for now. */
  isIdle = false;
  hasWinner = false;
  #main;
  #first;
  #stagesSeen = new Set();
  /** The stage that is being told, and the number of the last match that was shown. */
  #place;
  #hasFollowed = false;
  #announced = "";

  /** A reload of the page carries on from the same match. */
  constructor(main, first, fromStart) {
    [this.#main, this.#first] = [main, first];
    this.#place = fromStart ? { stage: first, after: 0 } : JSON.parse(sessionStorage.getItem(`story ${first}`)) ?? { stage: first };
  }

  covers(stage) {
    return stage === this.#first || this.#stagesSeen.has(stage);
  }

  /** Shows the next match, or else how things stand for a moment. */
  async showNext() {
    const { stage, after } = this.#place;
    try {
      const step = await get(path`/api/tournaments/${stage}/story` + (after === undefined ? "" : `?after=${after}`));
      this.#moveTo({ stage, after: step.after });
      [this.isIdle, this.hasWinner] = [!step.match, false];
      this.#hasFollowed ||= Boolean(step.match) || step.tournament.state !== "finished";
      if (step.match) await this.#showMatch(step);
      else if (step.tournament.state === "finished") await this.#showEnd(step.tournament);
      else this.#showWaiting(step.tournament);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A crash has lost a live match, or the daemon has begun again with other data.
      this.isIdle = true;
      if (!(await exists(stage))) this.#moveTo({ stage: this.#first });
    }
    if (this.isIdle) await sleep(POLL_MS);
  }

  #moveTo(place) {
    this.#place = place;
    this.#stagesSeen.add(place.stage);
    for (const key of [this.#first, place.stage]) sessionStorage.setItem(`story ${key}`, JSON.stringify(place));
  }

  async #showMatch({ match: id, number, tournament }) {
    const viewer = await Viewer.open(id, 0);
    const names = viewer.match.players.map((player) => player.name);
    if (String(names.toSorted()) !== this.#announced) {
      this.#showOverview(tournament, names, [nextUp(names), invitation(tournament)]);
      await pause(NEXT_UP_MS);
    }
    this.#announced = "";
    await showMatch(this.#main, viewer, tournament.name, progress(tournament, names), positions(tournament, names));
    // An aborted match is played again, and after a crash it can have the same number.
    if (viewer.match.status === "finished") this.#moveTo({ stage: tournament.name, after: number });
  }

  #showWaiting(tournament) {
    const names = tournament.next_table;
    this.#announced = String(names.toSorted());
    const why = whyWaiting(tournament);
    this.#showOverview(tournament, names, [names.length > 0 && nextUp(names), why && h("p.headline", why), invitation(tournament)]);
  }

  async #showEnd(tournament) {
    const { next_stage: next } = tournament;
    if (!next) {
      this.hasWinner = true;
      return showScreen(this.#main, "winner", tournament.name, h("b", "Final result"), winners(tournament), standingsList(tournament, []));
    }
    const hasBegun = await exists(next);
    const names = hasBegun ? (await get(path`/api/tournaments/${next}?brief=true`)).standings.map((row) => row.name) : [];
    this.#showOverview(tournament, names, h("p.headline", `The best ${names.length || ""} go on to `, name(next), "."));
    if (!hasBegun) return;
    if (this.#hasFollowed) await pause(END_OF_STAGE_MS);
    this.#moveTo({ stage: next, after: this.#hasFollowed ? 0 : undefined });
    this.isIdle = false;
  }

  #showOverview(tournament, names, top) {
    showScreen(this.#main, "overview", tournament.name, h("b", progress(tournament, names)), top, positions(tournament, names));
  }
}

const exists = async (stage) => (await get("/api/tournaments")).tournaments.some((each) => each.name === stage);

const joined = (names, between) => names.flatMap((who, at) => [at > 0 && h("span.soft", between), h("b", name(who))]);

const nextUp = (names) => h("p.headline.next", h("span.soft", "Next: "), joined(names, " v "));

const isOpen = ({ submissions, state }) => submissions && state === "running" && (!submissions.deadline || new Date(submissions.deadline) > Date.now());

function whyWaiting(tournament) {
  const { next_table: names, missing, state, paused, standings, table_size: size } = tournament;
  if (state === "stopped") return "The tournament is stopped.";
  if (paused) return "The tournament is paused.";
  if (missing.length) return ["Waiting for ", joined(missing.slice(0, 8), ", "), missing.length > 8 && ` and ${missing.length - 8} more`, " to connect."];
  if (!isOpen(tournament)) return !names.length && "Waiting for the next match.";
  return tournament.format === "ladder" && standings.length < size && `It begins once ${size} bots have been entered.`;
}

const invitation = (tournament) => isOpen(tournament)
  && h("p", "Enter your bot at ", h("b", `${location.host}/submit/${tournament.name}`), ". ", deadlineText(tournament.submissions.deadline));

/** The round of the bracket in which these entrants are to play, or else the one that is under way. */
function currentRound(rounds, names) {
  const found = [rounds.findIndex((tables) => tables.some((table) => isTableOf(table, names))), rounds.findIndex((tables) => !tables.every(isDecided))];
  return found.find((at) => at >= 0) ?? rounds.length - 1;
}

const isTableOf = (table, names) => !isDecided(table) && table.names.filter((who) => names.includes(who)).length > 1;

function progress({ bracket, matches, planned, format, sprt }, names) {
  if (!bracket) return format === "ladder" || sprt ? `${plural(matches, "match", "matches")} played` : `${matches} of ${planned} played`;
  const at = currentRound(bracket, names);
  const table = bracket[at].find((each) => isTableOf(each, names));
  return roundTitle(bracket[at], at) + (table?.in_play_off ? ", play-off" : "");
}

/** The bracket or the standings, in which those with these names stand out. */
function positions(tournament, names) {
  if (!tournament.bracket) return standingsList(tournament, names);
  const at = currentRound(tournament.bracket, names);
  const round = (number) => {
    const tables = tournament.bracket[number];
    const playing = tables.findIndex((table) => isTableOf(table, names));
    const draw = (table, index) => {
      const element = bracketTable(table);
      element.classList.toggle("playing", index === playing);
      return index === playing || number < at ? element : optional(element, Math.abs(index - playing));
    };
    return h("section", h("h3", roundTitle(tables, number)), h(".tables", { "data-count": tables.length }, tables.map(draw)));
  };
  // The round before shows how they got here, if there is room for all of it.
  return [round(at), at > 0 && optional(round(at - 1), Number.MAX_SAFE_INTEGER)];
}

function standingsList({ standings, format, bracket }, names) {
  const rows = standings.filter((row, at) => !row.withdrawn && (at < MOST_ROWS || names.includes(row.name)));
  const figure = (row) => (row.absent || row.down ? h("span.pill.bad", row.down ? "down" : "absent")
    : bracket ? "" : format === "ladder" || format === "gauntlet" ? signed(row.elo) : +row.points.toFixed(2));
  return h("ol.places", { "data-columns": Math.min(3, Math.ceil(rows.length / 10)) }, rows.map((row, at) => {
    const element = h("li", { class: names.includes(row.name) && "playing" }, h("span.soft.number", row.place), name(row.name), h("b.number", figure(row)));
    return names.includes(row.name) ? element : optional(element, at);
  }));
}

function winners({ standings, format, sprt, bracket }) {
  const placed = standings.filter((row) => !row.withdrawn && !row.absent);
  const first = placed.filter((row) => row.place === 1);
  if (bracket && !bracket.at(-1)[0].winner) return h("p.headline", "Nobody came to the final, so there is no winner.");
  if (!first.length) return h("p.headline", "Nobody played, so there is no winner.");
  const level = ["round_robin", "swiss"].includes(format) ? placed.filter((row) => row.place > 1 && row.points === first[0].points) : [];
  return h(".champion",
    h("h3", first.length > 1 ? "Tied for first" : "Winner"),
    h("p.who", { class: first.length > 2 && "many" }, joined(first.map((row) => row.name), " and ")),
    level.length > 0 && h("p", "On tie-break, level on points with ", joined(level.map((row) => row.name), " and ")),
    sprt && h("p", sprt.verdict));
}
