// An author's own page in a tournament: submitting, each version's check and record, the marks so
// far, challenges and the latest matches.

import { get, keepUpdating, path, query, Refusal, send, upload } from "./api.js";
import { h, put, refresh } from "./dom.js";
import { joining, loggedInAs, logOutButton, waysIn } from "./login.js";
import { ago, card, copyable, deadlineText, empty, field, form, heading, matchTable, name, table } from "./parts.js";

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
  const rows = new Map();
  const update = async () => {
    const own = await get(`${base}/submissions`);
    refresh(deadline, own.withdrawn ? "The organiser has withdrawn you from this tournament." : deadlineText(own.deadline));
    const isOpen = !own.withdrawn && (!own.deadline || new Date(own.deadline) > Date.now());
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
    keepUpdating(async () => refresh(matches, matchTable((await get(`/api/matches${filters}&limit=15`)).matches, { arena: false }))),
  ]);
  return [deadline, h(".split",
    h(".stack", card("Submit", submitting(tournament, base, update)), card("Your versions", versions)),
    h(".stack", tournament.baselines.length > 0 && card("Marks", marks),
      card("Your latest matches", h("p.soft.small", "Each has your bot's log beside its board."), matches, h("a.small", { href: `/matches${filters}` }, "All of them")),
      card("Challenge", challenging(tournament, base, account))))];
}

function submitting(tournament, base, update) {
  const { largest_file: largest, urls } = tournament.submissions;
  const [status, error] = [h("p", { role: "status" }), h("p.error", { role: "alert" })];
  const sendFiles = async (files, isFolder) => {
    put(error);
    try {
      if (isFolder || files.length !== 1) throw new Refusal("Send one file. Make a zip of a folder or of several files, or use gamed submit.");
      const [file] = files;
      if (file.size > largest) throw new Refusal(`${file.name} is larger than the ${+(largest / 2 ** 20).toFixed(2)} MiB that a hand-in may be.`);
      put(status, "Sending ", name(file.name), "…");
      const { version } = await upload(`${base}/submissions${query({ filename: file.name })}`, file);
      put(status, name(file.name), ` was received. It is version ${version}.`);
      await update();
    } catch (refusal) {
      put(status);
      put(error, refusal.message);
    }
  };
  // Clearing the choice lets the same file be chosen again after it has been edited.
  const chooser = h("input", { type: "file", onchange: () => chooser.files.length && sendFiles([...chooser.files]).then(() => (chooser.value = "")) });
  const zone = h("label.drop", h("b", "Drop your bot here, or choose it"), h("span.soft.small", "One source file, a zip or a tar.gz"), chooser);
  // A file that is dropped beside the zone would otherwise take the place of the page.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (zone.contains(event.target)) sendFiles([...event.dataTransfer.files], event.dataTransfer.items[0].webkitGetAsEntry?.()?.isDirectory);
  });
  const sendUrl = async (fields) => {
    put(status, `The URL was received. It is version ${(await send("POST", `${base}/submissions`, fields)).version}.`);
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
  const act = async (fields, what) => {
    if (what === "activate") await send("POST", `${base}/submissions/${version}/activate`);
    else await challenge(base, { version });
    await update();
  };
  const actions = form(act, h(".row", h("button", { value: "activate" }, "Go back to this version"), h("button", { value: "challenge" }, "Challenge it")));
  const element = h(".stack.tight.submission", { "data-version": version }, summary, progress,
    h("details", { open: isNewest }, h("summary.soft.small", "Its build and its check"), log, checkLink), actions);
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

const challenge = (base, rival) => send("POST", `${base}/challenges`, rival);

function challenging(tournament, base, account) {
  const rivals = [...tournament.baselines, ...tournament.standings].filter((each) => each.name !== account && !each.withdrawn);
  const status = h("p.soft.small", { role: "status" }, "A challenge is one match, which isn't rated.");
  const sendChallenge = async (fields) => {
    await challenge(base, fields);
    put(status, "It is waiting for its turn, and will appear among your latest matches.");
  };
  return form(sendChallenge,
    h(".row.low", field("Opponent", h("input", { name: "opponent", required: true, list: "rivals", autocomplete: "off" }), true), h("button", "Challenge")),
    h("datalist", { id: "rivals" }, rivals.map((each) => h("option", { value: each.name }))), status);
}
