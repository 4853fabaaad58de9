// The page on which a person enters two teams, and asks for a match or a forecast. The teams are sent
// as they were typed, over a WebSocket, so the daemon reads them just as its port would.

import { get, Refusal, socket, path } from "/static/api.js";
import { h, put } from "/static/dom.js";
import { card, field, form, heading, name, table } from "/static/parts.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function teamAsText(team) {
  const line = (value) => JSON.stringify(value).replace(/([:,])(?=["\d-])/g, "$1 ");
  const rows = Object.entries(team).map(([key, value]) =>
    `  "${key}": ${Array.isArray(value) ? `[\n${value.map((member) => `    ${line(member)}`).join(",\n")}\n  ]` : line(value)}`);
  return `{\n${rows.join(",\n")}\n}`;
}

function teamInput(key, title, examples, chosen) {
  const text = h("textarea", { name: key, rows: 16, required: true, spellcheck: "false", wrap: "off" }, teamAsText(examples[chosen]));
  const example = h("select", { onchange: () => (text.value = teamAsText(examples[example.value])) },
    examples.map((team, index) => h("option", { value: index, selected: index === chosen }, team.Name)));
  const file = h("input", { type: "file", onchange: async () => file.files[0] && (text.value = await file.files[0].text()) });
  return card(title, h(".row.low", field("An example", example), field("Or a file", file, true)), field("Or type or paste it", text));
}

function sendRequest(arena, request, token) {
  return new Promise((resolve, reject) => {
    const connection = socket(path`/play/${arena.name}?ids=true`);
    let id, why = "The daemon can't be reached.";
    connection.onopen = () => connection.send(`${token ? `/auth ${token}\n` : ""}${request}`);
    connection.onclose = () => reject(new Refusal(why));
    connection.onmessage = ({ data }) => {
      if (data.startsWith("# ")) {
        // A comment gives the match's id, or else why the connection is about to close.
        id = /^# match (\S+)$/.exec(data)?.[1];
        why = data.slice(2);
        return;
      }
      const reply = JSON.parse(data);
      if (reply.error) reject(new Refusal(reply.error.message));
      resolve({ id, reply });
      connection.close();
    };
  });
}

export async function page(main, arena) {
  const examples = await get("/games/quidditch/examples.json");
  const forecast = h("");
  const run = async (fields, button) => {
    const options = { weather: "weather" in fields, single_roles: "single_roles" in fields, runs: button === "forecast" ? +fields.runs : 1 };
    // The first team starts on the first line, so that the lines in an error are its own.
    const request = `{${JSON.stringify(options).slice(1, -1)}, "match": [${fields.home}\n,${fields.guest}\n]}`;
    put(forecast);
    // The daemon would wait for the rest of a request that has an open bracket, so check here.
    const brackets = (open) => request.replace(/"(\\.|[^"\\\n])*"|\/\/.*/g, "").split(open ? /[[{]/ : /[\]}]/).length;
    if (brackets(true) > brackets(false)) throw new Refusal("A bracket is opened and never closed.");
    const { id, reply } = await sendRequest(arena, request, fields.token);
    if (id) return location.assign(path`/match/${id}`);
    put(forecast, card(`Forecast of ${reply.runs.toLocaleString("en")} matches`, table([
      ["Team", ([team]) => name(team)],
      ["Chance to win", ([, odds]) => [h("b", percent(odds.win_chance)), h("span.soft.small", ` ±${percent(odds.margin_of_error)}`)], "number"],
      ["Mean score", ([, odds]) => odds.mean_score.toFixed(1), "number"],
    ], Object.entries(reply.teams)), h("p.soft.small", `Draws: ${percent(reply.draw_chance)}. A match lasts ${reply.mean_turns.toFixed(1)} turns on average.`)));
    forecast.scrollIntoView({ block: "nearest" });
  };
  const checkbox = (key, label) => h("label.row", h("input", { type: "checkbox", name: key }), label);
  put(main, h(".stack", heading("Quidditch"), form(run, h(".stack",
    h(".halves", teamInput("home", "Home team", examples, 0), teamInput("guest", "Guest team", examples, 1)),
    h(".card.row.apart", h(".row", checkbox("weather", "Weather"), checkbox("single_roles", "Single roles")), h(".row.low",
      !arena.settings.guests && field("Your token", h("input", { name: "token", type: "password", required: true })),
      h("button.primary", { value: "match" }, "Run a match"), h("button", { value: "forecast" }, "Forecast"),
      field("Runs", h("input", { name: "runs", type: "number", min: 2, max: 100000, value: 10000, required: true })))))), forecast));
}
