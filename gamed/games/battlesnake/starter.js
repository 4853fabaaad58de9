// A Battlesnake to start from. It is a web server, and needs only Node.
// Save it as bot.js, and check it with: gamed try battlesnake bot.js
//
// node bot.js [PORT]  serves http://127.0.0.1:PORT, by default on $PORT or 8000

const INFO = { apiversion: "1", author: "starter", color: "#e9c46a" };
const STEPS = { up: [0, 1], right: [1, 0], down: [0, -1], left: [-1, 0] };

// Keep off walls, snakes and hazards, and head for the nearest food. Your ideas go here.
function choose({ game, board, you }) {
  // The last segment of every snake moves away on this turn.
  const segments = board.snakes.flatMap((snake) => snake.body.slice(0, -1));
  const taken = new Set(segments.map(({ x, y }) => `${x},${y}`));
  const { width, height } = board;

  function step(x, y, [dx, dy]) {
    const wraps = game.ruleset.name.includes("wrapped");
    return wraps ? [(x + dx + width) % width, (y + dy + height) % height] : [x + dx, y + dy];
  }

  function damage(x, y) {
    const isHere = (point) => point.x === x && point.y === y;
    const each = board.food.some(isHere) ? 0 : game.ruleset.settings.hazardDamagePerTurn;
    return Math.max(0, each * board.hazards.filter(isHere).length);
  }

  function isFree(x, y) {
    const isInside = x >= 0 && y >= 0 && x < width && y < height;
    return isInside && !taken.has(`${x},${y}`) && damage(x, y) < Math.max(1, you.health - 1);
  }

  function score(move) {
    const [x, y] = step(you.head.x, you.head.y, STEPS[move]);
    const wayOut = Object.values(STEPS).some((onward) => isFree(...step(x, y, onward)));
    const distances = board.food.map((food) => Math.abs(x - food.x) + Math.abs(y - food.y));
    return 1e7 * isFree(x, y) + 1e6 * wayOut - 1e3 * Math.min(100, damage(x, y)) - Math.min(999, ...distances);
  }

  return Object.keys(STEPS).reduce((best, move) => (score(move) > score(best) ? move : best));
}

function reply(request, body) {
  if (request.method === "GET") return INFO;
  const isMove = request.url.split("?")[0].endsWith("/move");
  return isMove ? { move: choose(JSON.parse(body)), shout: "" } : {};
}

import("node:http").then(({ createServer }) => {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      response.setHeader("Content-Type", "application/json");
      response.end(JSON.stringify(reply(request, Buffer.concat(chunks).toString())));
    });
  });
  server.listen(Number(process.argv[2] ?? process.env.PORT ?? 8000), "127.0.0.1", () => {
    console.log(`Serving on http://127.0.0.1:${server.address().port}`);
  });
});
