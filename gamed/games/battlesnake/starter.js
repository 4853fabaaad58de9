// A Battlesnake to start from. It is a web server, and needs only Node.
// Save it as bot.js, and check it with: gamed try battlesnake bot.js
//
// node bot.js [PORT]  serves http://127.0.0.1:PORT, by default on $PORT or 8000

const INFO = { apiversion: "1", author: "starter", color: "#e9c46a" };
const STEPS = { up: [0, 1], right: [1, 0], down: [0, -1], left: [-1, 0] };

// Keep off walls and snakes, and head for the nearest food. Your ideas go here.
function choose({ board, you }) {
  // The last segment of every snake moves away on this turn.
  const segments = board.snakes.flatMap((snake) => snake.body.slice(0, -1));
  const taken = new Set(segments.map(({ x, y }) => `${x},${y}`));
  const isFree = (x, y) =>
    x >= 0 && y >= 0 && x < board.width && y < board.height && !taken.has(`${x},${y}`);

  function score(move) {
    const x = you.head.x + STEPS[move][0], y = you.head.y + STEPS[move][1];
    const wayOut = Object.values(STEPS).some(([dx, dy]) => isFree(x + dx, y + dy));
    const distances = board.food.map((food) => Math.abs(x - food.x) + Math.abs(y - food.y));
    return 10000 * isFree(x, y) + 1000 * wayOut - Math.min(999, ...distances);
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
