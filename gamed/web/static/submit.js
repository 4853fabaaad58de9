// An author's own page in a tournament: submitting, each version's check and record, the marks so
// far, challenges and the latest matches.

import { get, keepUpdating, path, query, Refusal, send, upload } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { asOneFile, chosenFiles, droppedFiles, withoutClutter } from "./folders.js";
import { joining, loggedInAs, logOutButton, waysIn } from "./login.js";
import { ago, card, copyable, deadlineText, empty, field, form, heading, matchTable, name, table } from "./parts.js";
import { signed } from "./standings.js";

export async function show(main, id) {
  const tournament = await get(path`/api/tournaments/${id}?brief=true`);
  if (!tournament.submissions) throw new Refusal("this tournament takes no submissions");
  const draw = async (newToken) => {
    const account = await loggedInAs();
    const own = account && await get(path`/api/tournaments/${id}/submissions`);
    const body = !account ? [h("p.soft", deadlineText(tournament.submissions.deadline)), waysIn(tournament, draw)]
      : own.joined ? await authorPanels(tournament, account) : joining(tournament, draw);
    put(main, h(".stack",
      h(".row.apart", heading(id, account && h("span.pill", name(account))),
        h(".row", h("a.button", { href: path`/tournament/${id}` }, "Standings"), account && logOutButton())),
      newToken && card("Your token", h("p", "Keep it now, as it is never shown again. It logs you in elsewhere, and gamed submit needs it."), copyable(newToken)),
      body));
  };
  await draw();
}

async function authorPanels(tournament, account) {
  const base = path`/api/tournaments/${tournament.name}`;
  const [deadline, versions, marks, matches] = [h("p.soft"), h(".stack"), h(".stack.tight"), h("")];
  const [rows, place] = [new Map(), h("p")];
  const [submitCard, challengeCard] = [h(""), card("Challenge", challenging(tournament, base, account))];
  const update = async () => {
    const own = await get(`${base}/submissions`);
    refresh(deadline, own.withdrawn ? "The organiser has withdrawn you from this tournament." : deadlineText(own.deadline));
    const isOpen = !own.withdrawn && (!own.deadline || new Date(own.deadline) > Date.now());
    submitCard.hidden = !isOpen;
    challengeCard.hidden = !isOpen || !own.submissions.some((each) => each.status === "playing");
    for (const submission of own.submissions.toReversed()) {
      if (!rows.has(submission.version)) {
        rows.set(submission.version, versionRow(base, submission.version, update, submission === own.submissions[0]));
        versions.querySelector(":scope > .empty")?.remove();
        versions.prepend(rows.get(submission.version).element);
      }
      rows.get(submission.version).show(submission, isOpen);
    }
    if (!rows.size) refresh(versions, empty("You have submitted nothing yet."));
    if (own.marks) refresh(marks, markSheet(own.marks));
  };
  const filters = query({ arena: tournament.name, player: account });
  await Promise.all([
    keepUpdating(update, 1000),
    keepUpdating(async () => refresh(place, placeText((await get(`${base}?brief=true`)).standings, account)), 5000),
    keepUpdating(async () => refresh(matches, matchTable((await get(`/api/matches${filters}&limit=15`)).matches, { arena: false }))),
  ]);
  put(submitCard, card("Submit", submitting(tournament, base, update)));
  return [h(".stack.tight", deadline, place), h(".split",
    h(".stack", submitCard, card("Your versions", versions)),
    h(".stack", tournament.baselines.length > 0 && card("Marks", marks), challengeCard,
      card("Your latest matches", h("p.soft.small", "Each has your bot's log beside its board."), matches, h("a.small", { href: `/matches${filters}` }, "All of them"))))];
}

function placeText(standings, account) {
  const row = standings.find((each) => each.name === account && each.played);
  return row && ["You are in place ", h("b", row.place), ` of ${standings.length}, with ${signed(row.elo)} Elo${row.provisional ? ", which is provisional" : ""}.`];
}

function submitting(tournament, base, update) {
  const { largest_file: largest, urls } = tournament.submissions;
  const [status, error] = [h("p", { role: "status" }), h("p.error", { role: "alert" })];
  const sendFiles = async (reading) => {
    put(error);
    try {
      const files = withoutClutter(await reading);
      if (!files.length) throw new Refusal("That has no file to send.");
      if (files.reduce((size, file) => size + file.input.size, 0) > largest) throw new Refusal(`That is larger than the ${+(largest / 2 ** 20).toFixed(2)} MiB that a hand-in may be.`);
      const file = await asOneFile(files);
      put(status, "Sending ", name(file.name), "…");
      const { version } = await upload(`${base}/submissions${query({ filename: file.name })}`, file);
      put(status, name(file.name), ` was received. It is version ${version}, and its verdict is below.`);
      await update();
    } catch (refusal) {
      put(status);
      put(error, refusal.message);
    }
  };
  // Clearing the choice lets the same file be chosen again after it has been edited.
  const chooser = (label, attributes) => h("label.button", label, h("input", {
    type: "file", ...attributes, onchange: ({ target }) => target.files.length && sendFiles(chosenFiles(target)).then(() => (target.value = "")),
  }));
  const zone = h(".drop", h("b", "Drop your bot here"), h("span.soft.small", "One source file, a folder, a zip or a tar.gz"),
    h(".row", chooser("Choose a file", { multiple: true }), chooser("Choose a folder", { webkitdirectory: true })));
  // A file that is dropped beside the zone would otherwise take the place of the page.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (zone.contains(event.target)) sendFiles(droppedFiles(event.dataTransfer));
  });
  const sendUrl = async (fields) => {
    put(status, `The URL was received. It is version ${(await send("POST", `${base}/submissions`, fields)).version}, and its verdict is below.`);
    await update();
  };
  const plainHttp = location.protocol === "http:" && !/^(localhost|127\.|\[::1)/.test(location.hostname) ? " --no-tls" : "";
  return [zone,
    urls && form(sendUrl, h(".row.low", field("Or the URL of your bot's server", h("input", { name: "url", required: true, inputmode: "url" }), true), h("button", "Submit the URL"))),
    status, error, h("p.soft.small", "From a terminal, in your bot's folder:"),
    copyable(`gamed submit ${location.origin}${path`/tournament/${tournament.name}`} . --token-file token.txt${plainHttp}`)];
}

/** A version's row is kept and changed in place, so that an open log stays open. */
function versionRow(base, version, update, isNewest) {
  const [summary, progress, log, checkLink] = [h(".row"), h("p.soft.small"), h("pre.output"), h("p.small")];
  const challenged = h("p.soft.small", { role: "status" });
  const act = async (fields, what) => {
    if (what === "activate") await send("POST", `${base}/submissions/${version}/activate`);
    else await challenge(base, { version }, challenged);
    await update();
  };
  const actions = form(act, h(".row", h("button", { value: "activate" }, "Go back to this version"), h("button", { value: "challenge" }, "Challenge it")));
  const element = h(".stack.tight.submission", { "data-version": version }, summary, progress,
    h("details", { open: isNewest }, h("summary.soft.small", "Its build and its check"), log, checkLink), actions, challenged);
  const show = ({ status, received, filename, wins, draws, losses, ...more }, isOpen) => {
    refresh(summary, h("b", `Version ${version}`), h("span.pill", { class: { checking: "live", failed: "bad", playing: "good" }[status] }, status),
      h("span.soft.clip", name(filename ?? "a URL")), ago(received), wins + draws + losses > 0 && h("span.small", `${wins} won, ${draws} drawn, ${losses} lost`));
    refresh(progress, more.progress && `It is ${more.progress}.`);
    refresh(log, more.log);
    refresh(checkLink, more.check_match && h("a", { href: path`/match/${more.check_match}` }, "Watch its check"));
    actions.hidden = status !== "replaced" || !isOpen;
  };
  return { element, show };
}

function markSheet({ baselines, marks, final }) {
  const percent = (score) => (score === null ? "–" : `${+(100 * score).toFixed(1)}%`);
  const most = baselines.reduce((sum, each) => sum + each.worth, 0);
  return [
    h(".row", h("b.notice", `${marks} of ${+most.toFixed(6)}`), h("span.pill", final ? "final" : "provisional")),
    table([
      ["Against", (each) => name(each.name)], ["Played", (each) => `${each.played}/${each.matches}`, "number"],
      ["Score", (each) => percent(each.score), "number"], ["Needs", (each) => percent(each.needed), "number"],
      ["Marks", (each) => `${each.earned}/${each.worth}`, "number"],
    ], baselines),
    !final && h("p.soft.small", "After your deadline these matches are played again, on new openings."),
  ];
}

/** The match has a page only once it has begun, so the link to it waits for that. */
async function challenge(base, rival, status) {
  const { match } = await send("POST", `${base}/challenges`, rival);
  const filters = query({ arena: decodeURIComponent(base.split("/").at(-1)), player: await loggedInAs(), limit: 200 });
  put(status, "It is waiting for its turn.");
  keepUpdating(async () => {
    if (!(await get(`/api/matches${filters}`)).matches.some((each) => each.id === match)) return true;
    put(status, h("a", { href: path`/match/${match}` }, "Watch the challenge"));
    return false;
  }, 1000);
}

function challenging(tournament, base, account) {
  const rivals = [...tournament.baselines, ...tournament.standings].filter((each) => each.name !== account && !each.withdrawn);
  const status = h("p.soft.small", { role: "status" }, "A challenge is one match, which isn't rated.");
  return form((fields) => challenge(base, fields, status),
    h(".row.low", field("Opponent", h("input", { name: "opponent", required: true, list: "rivals", placeholder: "Type or pick a name", autocomplete: "off" }), true), h("button", "Challenge")),
    h("datalist", { id: "rivals" }, rivals.map((each) => h("option", { value: each.name }))), status);
}
