// The buttons, the slider and the keys that move a viewer through its match.

import { h, refresh, s } from "./dom.js";

const ICONS = {
  first: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M12 2v12L3 8z",
  forward: "M4 2v12l9-6z",
  last: "M12 2h2v12h-2zM2 2v12l9-6z",
  play: "M3 1v14l12-7z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const TAKES_ALL_KEYS = "select, textarea, input:not([type=range])";
const TAKES_SPACE = "button, summary";

const icon = (which) =>
  s("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, s("path", { d: ICONS[which] }));

function isForSomethingElse({ key, target, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey || target.closest(TAKES_ALL_KEYS)) return true;
  return key === " " && target.closest(TAKES_SPACE);
}

export function controls(viewer) {
  const jump = (turn) => {
    viewer.playing = viewer.frames.live && turn === Infinity;
    viewer.go(turn);
  };
  const changeSpeed = (steps) => {
    viewer.speed = SPEEDS[SPEEDS.indexOf(viewer.speed) + steps] ?? viewer.speed;
    speed.value = viewer.speed;
  };
  const keys = {
    " ": () => viewer.play(),
    Home: () => jump(0),
    End: () => jump(Infinity),
    ArrowLeft: (event) => jump(viewer.turn - (event.shiftKey ? 10 : 1)),
    ArrowRight: (event) => jump(viewer.turn + (event.shiftKey ? 10 : 1)),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
  };
  addEventListener("keydown", (event) => {
    if (!keys[event.key] || isForSomethingElse(event)) return;
    event.preventDefault();
    keys[event.key](event);
  });

  function button(which, label, key) {
    const title = `${label} (${key.replace("Arrow", "")})`;
    return h("button", { "aria-label": label, title, onclick: keys[key] }, icon(which));
  }
  const toggle = h("button.primary", { title: "Play or pause (Space)", onclick: keys[" "] });
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Turn",
    oninput: () => jump(+slider.value),
  });
  const counter = h("output", { "aria-live": "off" });
  const speed = h(
    "select",
    {
      "aria-label": "Speed",
      title: "Speed (+ and -)",
      onchange: () => (viewer.speed = +speed.value),
    },
    SPEEDS.map((value) => h("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const problem = h("p.soft.small", { role: "status" });
  viewer.listen(() => {
    const { frames, shown, turn, playing } = viewer;
    Object.assign(slider, { max: frames.turns, value: turn });
    // The counter tells of the board that is drawn, even while another turn is being fetched.
    refresh(counter, `${shown?.turn ?? turn} / ${frames.turns}`);
    toggle.setAttribute("aria-label", playing ? "Pause" : "Play");
    refresh(toggle, icon(playing ? "pause" : "play"));
    refresh(problem, shown && frames.problem);
  });
  return h(
    ".controls",
    button("first", "First turn", "Home"),
    button("back", "Step back", "ArrowLeft"),
    toggle,
    button("forward", "Step forward", "ArrowRight"),
    button("last", "Latest turn", "End"),
    slider,
    counter,
    speed,
    problem,
  );
}
