// Functions for building elements. Text only ever becomes a text node, so a player's name can't
// become markup.

import { morphChildren, setHandlers } from "./morph.js";

function fill(element, attributes, children) {
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) handlers[name.slice(2)] = value;
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (Object.keys(handlers).length) setHandlers(element, handlers);
  return put(element, children);
}

function make(create, description, rest) {
  const [tag, ...classes] = description.split(".");
  const element = create(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const all = [...classes, attributes.class].filter(Boolean).join(" ");
  return fill(element, { ...attributes, class: all || null }, rest);
}

/**
 * Makes an HTML element, as in h("a.button", {href}, "text", child, [more]). The default tag is
 * div.
 */
export const h = (description, ...rest) =>
  make((tag) => document.createElement(tag), description, rest);
/** Makes an SVG element in the same way. */
export const s = (description, ...rest) =>
  make((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), description, rest);

const nodes = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/**
 * Replaces an element's children. Arrays are flattened, and null, undefined, false and "" are left
 * out.
 */
export function put(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/**
 * Like put, but changes the present children in place. Focus, scrolling, selection, open details
 * and typed text all survive, and handlers are replaced by the new ones.
 *
 * Give it newly built elements, and keep no reference to them: they may only be copied from. So a
 * handler should find its element as event.currentTarget. Two attributes guide it:
 *   data-key    tells an element from its siblings, when they may come, go or change places
 *   data-keep   leaves an element as it is, because something else looks after it
 */
export function refresh(element, ...children) {
  morphChildren(element, put(element.cloneNode(), children));
}

export function useStyles(href) {
  return new Promise((resolve) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve })),
  );
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
