// The only way the pages make elements. A string always becomes a text node, so nothing that a user
// typed can become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | Child[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @param {Content[]} content
 * @returns {(Node | string)[]}
 */
function nodes(content) {
  return content
    .flat()
    .filter((child) => child !== false && child !== null && child !== undefined)
    .map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...nodes(content));
  return element;
}

/**
 * Makes an element. A function among the attributes is a listener: `{onclick: save}`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Content} content
 */
export function h(tag, attributes = {}, ...content) {
  return build(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {...Content} content
 */
export function svg(tag, attributes = {}, ...content) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);
}

/**
 * @param {Element} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  element.replaceChildren(...nodes(content));
}

/**
 * Leaves equal text alone, so that a live region does not announce it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Element} element */
const controlsOf = (element) => [...element.querySelectorAll('a[href], button, input, textarea')];

/**
 * Runs `change`. If that removes the focused control from under `before`, the one at the same
 * position under `after` gets the focus.
 * @param {Element} before
 * @param {Element} after
 * @param {() => void} change
 */
function keepingFocus(before, after, change) {
  const position = controlsOf(before).findIndex((control) => control === document.activeElement);
  change();
  const heir = position >= 0 && controlsOf(after)[position];
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** @type {WeakMap<Element, {key?: string, version: string}>} */
const drawn = new WeakMap();

/**
 * Fills `element` only if `data` differs from the last time, so that polling disturbs neither a
 * selection nor the focus.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Content} render
 */
export function redraw(element, data, render) {
  const version = JSON.stringify(data);
  if (drawn.get(element)?.version === version) return;
  drawn.set(element, { version });
  keepingFocus(element, element, () => fill(element, render()));
}

/**
 * Makes the children of `parent` one element for each item, keeping those whose item is unchanged.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {object} how
 * @param {(item: T) => string} how.key
 * @param {(item: T) => Element} how.render
 * @param {(item: T) => string} [how.version] what counts as a change; by default, any
 */
export function redrawList(parent, items, { key, render, version = JSON.stringify }) {
  const leftOver = new Map([...parent.children].map((child) => [drawn.get(child)?.key, child]));
  const wanted = items.map((item) => {
    const mark = { key: key(item), version: version(item) };
    const old = leftOver.get(mark.key);
    leftOver.delete(mark.key);
    if (old && drawn.get(old)?.version === mark.version) return old;
    const fresh = render(item);
    drawn.set(fresh, mark);
    if (old) keepingFocus(old, fresh, () => old.replaceWith(fresh));
    return fresh;
  });
  for (const child of leftOver.values()) child.remove();

  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else keepingFocus(child, child, () => parent.insertBefore(child, next));
  }
}
