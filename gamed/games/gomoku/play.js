// Lets a person play Gomoku in the browser. static/play.js describes what this exports.

export const hint = "Click a point, tap it twice, or use the arrow keys and Enter.";
export const side = (view, seat) => ["black", "white"][seat];

// Both protocols take the same answer to ABOUT. Only pbrain goes on with START.
export function person({ name, send, ask }) {
  let isPbrain = false;
  return {
    hear(line) {
      const [word] = line.split(" ");
      isPbrain ||= word === "START";
      if (word === "ABOUT") send(`OK ${name}`);
      else if (["NEW", "STONE", "MOVE", "START", "RESTART"].includes(word)) send("OK");
      else ask(["TURN", "BEGIN", "DONE"].includes(word));
    },
    move: ([x, y]) => send(isPbrain ? `${x},${y}` : `OK ${x} ${y}`),
  };
}
