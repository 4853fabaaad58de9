// Plays a match's frames on its game's board, at a pace that a person can follow.
//
// A game's board.js exports board(match), which returns {element, draw(view, before, progress)}:
//   view       is the position to draw, as rules.view() gave it
//   before     is the view of the turn before, or undefined if there is none or it hasn't come yet
//   progress   goes from 0 to 1 over repeated calls, so that a move can be animated
//
// It may also export these. A game with no board.js is drawn as text.
//   seat(view, index)    returns {text, out, mover}
//   badge(view, index)   returns {label, colour}
//   names(view)          returns what to call each seat in an exhibition, in place of "house"
//   detail(text)         rewords the detail of a player's result, for someone who is at the board

import { games, path } from "./api.js";
import { h, put } from "./dom.js";
import { ReplayFrames } from "./frames.js";

const LONGEST_ANIMATION_MS = 320;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export const letter = (seat) =>
  String.fromCharCode(65 + (seat % 26)) + (seat < 26 ? "" : Math.floor(seat / 26));
export const colour = (seat) => `s${seat % 10}`;

const textRenderer = {
  board() {
    const element = h("pre");
    return { element, draw: (text) => put(element, text) };
  },
};

export class Viewer {
  /** The frame that is drawn. It differs from `turn` while that turn's frame is being fetched. */
  shown;
  playing = false;
  speed = 1;
  closed = false;
  /** Whether the match was still being played when it was opened. */
  joinedLive;
  #names;
  #listeners = [];
  #before;
  #shownAt = 0;
  #animating = false;
  #animationFrame = 0;

  /** If no turn is given, a live match opens at its latest turn, and any other at its start. */
  static async open(id, turn) {
    const [frames, catalogue] = await Promise.all([ReplayFrames.open(id), games()]);
    const game = catalogue.games[frames.match.game] ?? { pace: 0.5, title: frames.match.game };
    const viewer = new Viewer();
    viewer.turn = Math.min(turn ?? (frames.live ? frames.turns : 0), frames.turns);
    if (frames.match.pruned)
      frames.problem = "The moves of this match were pruned. Its result is kept.";
    viewer.joinedLive = frames.live;
    const [renderer] = await Promise.all([
      game.board ? import(path`/games/${frames.match.game}/board.js`) : textRenderer,
      frames.problem || frames.load(viewer.turn),
    ]);
    Object.assign(viewer, {
      frames,
      game,
      renderer,
      headImages: catalogue.head_images,
      board: renderer.board(frames.match),
    });
    viewer.element = h(".board", viewer.board.element);
    const first = frames.match.origin === "exhibition" && frames.frame(viewer.turn);
    if (first) viewer.#names = renderer.names?.(first.view);
    frames.onchange = () => viewer.#update();
    viewer.#update();
    return viewer;
  }

  get match() {
    const { match } = this.frames;
    if (!this.#names) return match;
    return {
      ...match,
      players: match.players.map((player) => ({ ...player, name: this.#names[player.seat] })),
    };
  }

  /** Whether the match is over, and there is nothing more to draw. */
  get done() {
    return (
      !this.frames.live && (this.shown?.turn === this.frames.turns || Boolean(this.frames.problem))
    );
  }

  listen(listener) {
    this.#listeners.push(listener);
    listener();
  }

  play(playing = !this.playing) {
    this.playing = playing;
    if (playing && this.done && this.frames.turns) this.turn = 0;
    this.#shownAt = Math.min(this.#shownAt, performance.now());
    this.#update();
  }

  go(turn) {
    this.turn = Math.max(0, Math.min(turn, this.frames.turns));
    this.#update();
  }

  /** Starts playing, and resolves when the last turn has been shown for `linger` milliseconds. */
  playToEnd(linger = 2500) {
    this.playing = true;
    this.#update();
    return new Promise((resolve) => this.listen(() => this.done && setTimeout(resolve, linger)));
  }

  badge(seat) {
    const fromGame = this.shown && this.renderer.badge?.(this.shown.view, seat);
    return fromGame ?? { label: letter(seat), colour: colour(seat) };
  }

  close() {
    this.closed = true;
    this.frames.close();
  }

  #update() {
    if (this.closed) return;
    const frame = this.frames.frame(this.turn);
    if (frame) {
      this.#draw(frame);
    } else if (this.frames.problem) {
      // That turn will never come, so the viewer stays where it is.
      if (this.shown) this.turn = this.shown.turn;
      else put(this.element, h("p.empty", this.frames.problem));
    }
    if (this.done) this.playing = false;
    if (this.playing && !this.frames.live)
      this.frames.frame(Math.min(this.turn + 25, this.frames.turns));
    for (const listener of this.#listeners) listener();
    this.#animationFrame ||= requestAnimationFrame(() => this.#tick());
  }

  /**
   * A turn looks the same however it was reached, so one that is jumped to needs the turn before
   * too.
   */
  #draw(frame) {
    const isNewTurn = frame.turn !== this.shown?.turn;
    if (!isNewTurn && (this.#before || !frame.turn)) return;
    const isStep = frame.turn - 1 === this.shown?.turn;
    if (isStep) this.#before = this.shown.view;
    else this.#before = frame.turn ? this.frames.frame(frame.turn - 1)?.view : undefined;
    if (isNewTurn) {
      this.#animating = isStep && !reducedMotion.matches;
      this.shown = frame;
      this.#shownAt = performance.now();
      this.element.dataset.turn = frame.turn;
    }
    this.board.draw(this.shown.view, this.#before, this.#animating ? 0 : 1);
  }

  #tick() {
    this.#animationFrame = 0;
    const [period, elapsed] = [
      (1000 * this.game.pace) / this.speed,
      performance.now() - this.#shownAt,
    ];
    if (this.#animating) {
      const progress = Math.min(1, elapsed / Math.min(period, LONGEST_ANIMATION_MS));
      this.#animating = progress < 1;
      this.board.draw(this.shown.view, this.#before, progress);
    }
    const more = this.playing && this.shown?.turn === this.turn && this.turn < this.frames.turns;
    // When a live match is only a few turns ahead, the viewer plays a little faster to catch up.
    const due = this.frames.live && this.frames.turns - this.turn < 10 ? 0.85 * period : period;
    if (more && elapsed >= due) this.go(this.turn + 1);
    else if ((more || this.#animating) && !this.closed)
      this.#animationFrame = requestAnimationFrame(() => this.#tick());
  }
}
