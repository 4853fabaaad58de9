// A Gomoku bot to start from. It needs only Node, and speaks on stdin and stdout.
// Save it as bot.js, and check it with: gamed try gomoku bot.js

const NAME = "starter"; // Choose your own: guests of one name share a rating.
const EMPTY = 0, MINE = 1, THEIRS = 2;

let board = []; // board[x][y]
let colour = "";

// How many of this owner's stones would join one at x, y in a row.
function longest(x, y, owner) {
  let best = 0;
  for (const [dx, dy] of [[1, 0], [0, 1], [1, 1], [1, -1]]) {
    let row = 0;
    for (const sign of [1, -1]) {
      for (let step = sign; board[x + step * dx]?.[y + step * dy] === owner; step += sign) row++;
    }
    best = Math.max(best, row);
  }
  return best;
}

// Play where the longest row is made or blocked. Your ideas go here.
function choose() {
  const size = board.length, centre = Math.floor(size / 2);
  let best = null, bestScore = -Infinity;
  for (let x = 0; x < size; x++) {
    for (let y = 0; y < size; y++) {
      if (board[x][y] !== EMPTY) continue;
      const row = Math.max(2 * longest(x, y, MINE) + 1, 2 * longest(x, y, THEIRS));
      const score = 1000 * row - Math.abs(x - centre) - Math.abs(y - centre);
      if (score > bestScore) [best, bestScore] = [[x, y], score];
    }
  }
  return best;
}

// stdout is only for answers. Use console.error for anything else.
import("node:readline").then(({ createInterface }) => {
  createInterface({ input: process.stdin }).on("line", (line) => {
    const [command, first, second, third] = line.trim().split(" ");
    if (command === "ABOUT") {
      console.log(`OK ${NAME}`);
    } else if (command === "NEW") {
      board = Array.from({ length: Number(first) }, () => Array(Number(first)).fill(EMPTY));
      colour = third;
      console.log("OK");
    } else if (command === "STONE") { // A match may start with some stones on the board.
      board[Number(first)][Number(second)] = third === colour ? MINE : THEIRS;
      console.log("OK");
    } else if (command === "MOVE") {
      board[Number(first)][Number(second)] = THEIRS;
      console.log("OK");
    } else if (command === "TURN") {
      const [x, y] = choose();
      board[x][y] = MINE;
      console.log(`OK ${x} ${y}`);
    } else if (command === "EXIT") {
      process.exit();
    } else {
      console.error(line);
    }
  });
});
