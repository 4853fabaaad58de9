// Elements and text formats that several pages use. A game's own scripts import them from here too.

export * from "./elements.js";
export * from "./forms.js";
export * from "./ladder.js";
export * from "./names.js";
export * from "./results.js";
export * from "./wording.js";
