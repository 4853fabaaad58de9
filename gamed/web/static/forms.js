// Forms that are sent by a script, and show their own errors.

import { h, put } from "./dom.js";

export const field = (label, input, wide) =>
  h("label.field", { class: wide && "wide" }, label, input);

/** A button that is disabled loses the focus, so a busy one only says that it is disabled. */
function setBusy(element, isBusy) {
  for (const button of element.querySelectorAll("button")) {
    button.toggleAttribute("data-busy", isBusy);
    button.ariaDisabled = isBusy ? "true" : null;
  }
}

const errorOf = (element) => element.querySelector(":scope > .error");

/**
 * Makes a form that calls submit(fields, the pressed button's value, the form). Any error is shown
 * beneath it, until something in it is changed.
 */
export function form(submit, ...children) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    if (element.querySelector("[data-busy]")) return;
    put(errorOf(element));
    setBusy(element, true);
    try {
      await submit(Object.fromEntries(new FormData(element)), event.submitter?.value, element);
    } catch (refusal) {
      put(errorOf(element), refusal.message);
    }
    setBusy(element, false);
  };
  const oninput = (event) => put(errorOf(event.currentTarget));
  return h(
    "form.stack.tight",
    { onsubmit, oninput },
    children,
    h("p.error", { role: "alert", "data-keep": true }),
  );
}
