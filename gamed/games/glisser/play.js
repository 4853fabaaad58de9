// Lets a person play Glisser in the browser. static/play.js describes what this exports.

export const hint = "Pick a piece or a block, then where it goes. Or use Tab and the arrow keys.";
export const side = (view, seat) => `team ${view.seats[seat].team}`;

export function person({ name, send, ask }) {
  return {
    naming: `/name ${name}`,
    opening: "CONNECT",
    hear(line) {
      if (line.startsWith("TURN_START")) ask(true);
    },
    move: (move) => send(`SEND_MOVE ${move}`),
  };
}
