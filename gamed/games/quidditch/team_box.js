// A box in which a person enters a team: by typing, from an example or from a file.

import { h } from "/static/dom.js";
import { card, field } from "/static/parts.js";

// This matches the space and the comments that may come before a file's first bracket.
const PREAMBLE = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*/;

function teamAsText(team) {
  const oneLine = (value) => JSON.stringify(value).replace(/([:,])(?=["\d-])/g, "$1 ");
  const squad = (members) =>
    `[\n${members.map((member) => `    ${oneLine(member)}`).join(",\n")}\n  ]`;
  const rows = Object.entries(team).map(
    ([key, value]) => `  "${key}": ${Array.isArray(value) ? squad(value) : oneLine(value)}`,
  );
  return `{\n${rows.join(",\n")}\n}`;
}

export class TeamBox {
  #text;
  #note = h("p.soft.small", { role: "status" });

  /** What is typed is kept for as long as the tab is open, so that Back finds it again. */
  constructor(title, examples, chosen) {
    this.title = title;
    const storageKey = `quidditch ${title}`;
    const oninput = () => sessionStorage.setItem(storageKey, this.text);
    const text = sessionStorage.getItem(storageKey) ?? teamAsText(examples[chosen]);
    this.#text = h(
      "textarea",
      { rows: 16, spellcheck: "false", autocomplete: "off", wrap: "off", oninput },
      text,
    );
    const example = h(
      "select",
      { onchange: () => this.#fill(teamAsText(examples[example.value])) },
      examples.map((team, index) =>
        h("option", { value: index, selected: index === chosen }, team.Name),
      ),
    );
    const file = h("input", {
      type: "file",
      onchange: async () => file.files[0] && this.#fill(await file.files[0].text()),
    });
    this.element = card(
      title,
      h(".row.low", field("An example", example), field("Or a file", file, true)),
      field("Or type or paste it", this.#text),
      this.#note,
    );
  }

  get text() {
    return this.#text.value;
  }

  /** A team is an object, so a list is a whole match. */
  get hasBothTeams() {
    return this.text.replace(PREAMBLE, "").startsWith("[");
  }

  set note(text) {
    this.#note.textContent = text;
  }

  #fill(text) {
    this.#text.value = text;
    this.#text.dispatchEvent(new Event("input", { bubbles: true }));
  }
}
