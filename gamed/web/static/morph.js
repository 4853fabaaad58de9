// Changes what is on the page to match a newly built copy of it, and disturbs nobody who is using
// it.
//
// morphdom does the changing. It would take an element out of the page to move it, though, and that
// loses its focus, its scrolling and any selection in it. So before morphdom looks at an element's
// children, `lineUpChildren` puts them in their new order, without moving the one that is in use.

import morphdom from "./vendor_morphdom.js";

const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/**
 * Each element's event handlers by type. They are looked up at each event, so they can be replaced.
 */
const handlers = new WeakMap();
/** Empty copies that hold the places of new nodes, once those have been moved onto the page. */
const placeholders = new WeakSet();

function callHandler(event) {
  return handlers.get(event.currentTarget)?.[event.type]?.call(event.currentTarget, event);
}

/** Gives an element these handlers, by type of event, in place of any that it had. */
export function setHandlers(element, byType) {
  handlers.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, callHandler);
}

/** Makes the children of `element` like those of `fresh`, which is used up. */
export function morphChildren(element, fresh) {
  const focusedAt = element.contains(document.activeElement) ? placeOfFocus(element) : -1;
  lineUpChildren(element, fresh);
  morphdom(element, fresh, {
    childrenOnly: true,
    getNodeKey: () => undefined, // Children that are lined up need no keys.
    onBeforeElUpdated: prepareUpdate,
    onBeforeElChildrenUpdated: lineUpChildren,
  });
  // If what had the focus is gone, the focus goes to what took its place, and not back to the top.
  if (focusedAt >= 0 && document.activeElement === document.body) {
    const focusable = element.querySelectorAll(FOCUSABLE);
    focusable[Math.min(focusedAt, focusable.length - 1)]?.focus({ preventScroll: true });
  }
}

const placeOfFocus = (element) =>
  [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);

/** Carries over what the user has changed. Returns false if `old` is to be left as it is. */
function prepareUpdate(old, fresh) {
  if (placeholders.has(fresh)) return false;
  if (handlers.has(old) || handlers.has(fresh)) setHandlers(old, handlers.get(fresh) ?? {});
  if (old.hasAttribute("data-keep")) return false;
  if (old instanceof HTMLDetailsElement) fresh.open = old.open;
  if (old.hasAttribute("data-busy")) {
    fresh.setAttribute("data-busy", "");
    fresh.setAttribute("aria-disabled", "true");
  }
  return !hasUsersInput(old);
}

function hasUsersInput(element) {
  if (element instanceof HTMLSelectElement) {
    const byDefault = [...element.options].findIndex((option) => option.defaultSelected);
    return element.selectedIndex !== Math.max(0, byDefault);
  }
  if (element.type === "checkbox" || element.type === "radio")
    return element.checked !== element.defaultChecked;
  const takesText = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return takesText && element.value !== element.defaultValue;
}

/**
 * A child is known by its tag and its key, or else its first class, and by how many such came
 * before it.
 */
function childrenByIdentity(parent) {
  const counts = new Map();
  const children = new Map();
  for (const child of parent.childNodes) {
    const kind = `${child.nodeName} ${child.dataset?.key ?? child.classList?.[0]}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    children.set(`${kind} ${counts.get(kind)}`, child);
  }
  return children;
}

/** Adds, removes and moves children until each of `old` is opposite its counterpart in `fresh`. */
function lineUpChildren(old, fresh) {
  const existing = childrenByIdentity(old);
  const wanted = childrenByIdentity(fresh);
  for (const [identity, child] of existing) {
    if (!wanted.has(identity)) child.remove();
  }
  let next = old.firstChild;
  for (const [identity, freshChild] of wanted) {
    const child = existing.get(identity) ?? takeOut(freshChild);
    // Any children that this passes over are wanted later, and will be moved then.
    if (child === next || isInUse(child)) next = child.nextSibling;
    else old.insertBefore(child, next);
  }
}

function takeOut(node) {
  const placeholder = node.cloneNode();
  placeholders.add(placeholder);
  node.replaceWith(placeholder);
  return node;
}

/** Only one of an element's children can be in use, so that the others can be moved around it. */
function isInUse(node) {
  if (!node.isConnected) return false;
  const hasFocus =
    node.parentNode.contains(document.activeElement) && document.activeElement !== node.parentNode;
  return node.contains(hasFocus ? document.activeElement : getSelection().anchorNode);
}
