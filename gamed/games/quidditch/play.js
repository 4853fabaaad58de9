// The page on which a person enters two teams, and asks for a match or a forecast. The teams are
// sent as the text that was typed, so the daemon reads each just as it would a file.

import { TeamBox } from "/games/quidditch/team_box.js";
import { get, path, Refusal, socket } from "/static/api.js";
import { h, put } from "/static/dom.js";
import { card, field, form, heading, name, percent, remark, table } from "/static/parts.js";
import { rulesCard } from "/static/rules.js";

function sendRequest(arena, request, token) {
  return new Promise((resolve, reject) => {
    const connection = socket(path`/play/${arena.name}?ids=true`);
    let id;
    let why = "The daemon can't be reached.";
    connection.onopen = () =>
      connection.send(`${token ? `/auth ${token}\n` : ""}${JSON.stringify(request)}`);
    connection.onclose = () => reject(new Refusal(why));
    connection.onmessage = ({ data }) => {
      if (data.startsWith("# ")) {
        // A comment gives the match's id, or else why the connection is about to close.
        id = /^# match (\S+)$/.exec(data)?.[1];
        why = data.slice(2);
        return;
      }
      resolve({ id, reply: JSON.parse(data) });
      connection.close();
    };
  });
}

/**
 * The daemon says where a problem is as a path such as files[1].Seeker, or files[0][1].Seeker in a
 * list of two teams.
 */
function namingTheBoxes(message, boxes) {
  return message.replace(/^files\[(\d)\](?:\[(\d)\])?(\.?)/gm, (_, box, team, dot) => {
    const whichTeam = team ? `, the ${["first", "second"][team]} of the two` : "";
    return `${boxes[box].title}${whichTeam}${dot && ", "}`;
  });
}

function forecastCard({ runs, teams, draw_chance: drawChance, mean_turns: meanTurns }) {
  const chance = ([, odds]) => [
    h("b", percent(odds.win_chance)),
    h("span.soft.small", ` ±${percent(odds.margin_of_error)}`),
  ];
  const columns = [
    ["Team", ([team]) => name(team)],
    ["Chance to win", chance, "number"],
    ["Mean score", ([, odds]) => odds.mean_score.toFixed(1), "number"],
  ];
  return card(
    `Forecast of ${runs.toLocaleString("en")} matches`,
    table(columns, Object.entries(teams)),
    remark(
      `Draws: ${percent(drawChance)}. A match lasts ${meanTurns.toFixed(1)} turns on average.`,
    ),
  );
}

function options(settings) {
  const checkbox = (key, label) =>
    h(
      "label.row.check",
      h("input", { type: "checkbox", name: key, checked: settings[key] }),
      label,
    );
  const forecastButton = h("button", { value: "forecast" }, "Forecast");
  // Enter would otherwise press the form's first button, which plays one match and stores it.
  const onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    forecastButton.click();
  };
  const runs = h("input", {
    name: "runs",
    type: "number",
    min: 2,
    max: 100000,
    value: 10000,
    required: true,
    onkeydown,
  });
  return h(
    ".card.row.apart",
    h(".row", checkbox("weather", "Weather"), checkbox("single_roles", "Single roles")),
    h(
      ".row.low",
      !settings.guests &&
        field("Your token", h("input", { name: "token", type: "password", required: true })),
      h("button.primary", { value: "match" }, "Run a match"),
      forecastButton,
      field("Runs", runs),
    ),
  );
}

export async function page(main, arena) {
  const [examples, rules] = await Promise.all([
    get("/games/quidditch/examples.json"),
    rulesCard(arena.game, arena.settings),
  ]);
  const boxes = [new TeamBox("Home team", examples, 0), new TeamBox("Guest team", examples, 1)];
  const forecast = h("");
  const boxesInUse = () => {
    const withBoth = boxes.find((box) => box.hasBothTeams);
    return withBoth ? [withBoth] : boxes;
  };
  const showNotes = () => {
    const used = boxesInUse();
    for (const box of boxes) {
      if (used.length === 2) box.note = "";
      else
        box.note = used.includes(box)
          ? "This has both teams."
          : "This isn't used, since the other box has both teams.";
    }
  };
  const run = async (fields, button) => {
    const used = boxesInUse();
    const request = {
      files: used.map((box) => box.text),
      weather: "weather" in fields,
      single_roles: "single_roles" in fields,
      runs: button === "forecast" ? +fields.runs : 1,
    };
    put(forecast);
    const { id, reply } = await sendRequest(arena, request, fields.token);
    if (reply.error) throw new Refusal(namingTheBoxes(reply.error.message, used));
    if (id) return location.assign(path`/match/${id}`);
    put(forecast, forecastCard(reply));
    forecast.scrollIntoView({ block: "nearest" });
  };
  showNotes();
  const teams = h(
    ".halves",
    { oninput: showNotes },
    boxes.map((box) => box.element),
  );
  put(
    main,
    h(
      ".stack",
      heading("Quidditch"),
      form(run, h(".stack", teams, options(arena.settings))),
      forecast,
      rules,
    ),
  );
}
