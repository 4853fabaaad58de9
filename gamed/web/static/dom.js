// Functions for building elements. Text only ever becomes a text node, so a player's name can't
// become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return put(element, children);
}

function make(create, description, rest) {
  const [tag, ...classes] = description.split(".");
  const element = create(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const all = [...classes, attributes.class].filter(Boolean).join(" ");
  return fill(element, { ...attributes, class: all || null }, rest);
}

/** Makes an HTML element, as in h("a.button", {href}, "text", child, [more]). The default tag is div. */
export const h = (description, ...rest) => make((tag) => document.createElement(tag), description, rest);
/** Makes an SVG element in the same way. */
export const s = (description, ...rest) =>
  make((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), description, rest);

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/** Replaces an element's children. Arrays are flattened, and null, undefined, false and "" are left out. */
export function put(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/** Like put, but leaves focus and selection alone when nothing has changed. */
export function refresh(element, ...children) {
  const fresh = put(element.cloneNode(), children);
  if (!fresh.isEqualNode(element)) put(element, [...fresh.childNodes]);
}

export function useStyles(href) {
  return new Promise((resolve) => document.head.append(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve })));
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
