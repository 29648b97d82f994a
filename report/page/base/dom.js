// Building elements. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | null | undefined | false} Piece */
/** @typedef {Piece | Piece[] | (Piece | Piece[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @param {Element} element @param {Attributes} attributes Those that are null or undefined are left out. */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== null && value !== undefined) element.setAttribute(name, String(value));
}

/** Replaces the children, and keeps the focus among them. @param {Element} element @param {Content[]} content */
function fill(element, ...content) {
  const giveBack = focusKeeper(element);
  element.replaceChildren(.../** @type {(Node | string)[]} */ (content.flat(2).filter(Boolean)));
  giveBack();
}

/** @param {string} selector A tag and its classes, as in "p.note". @param {Content[]} content */
function el(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  fill(element, ...content);
  return element;
}

/** @template {Element} T @param {T} element @param {Attributes} attributes */
function having(element, attributes) {
  setAttributes(element, attributes);
  return element;
}

/**
 * Sets lengths as shares of the parent, from 0 to 1.
 * @param {HTMLElement} element @param {Record<string, number>} shares
 */
function placed(element, shares) {
  for (const [name, share] of Object.entries(shares))
    element.style.setProperty(name, `${100 * Math.min(1, Math.max(0, share || 0))}%`);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Element[]} children */
function svg(tag, attributes, ...children) {
  const element = having(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
  element.append(...children);
  return element;
}

/** Turn it off with aria-disabled, as `disabled` drops the focus. @param {Content} label @param {() => void} action @param {string} [classes] */
function button(label, action, classes = '') {
  const element = having(el(`button.${classes}`, label), { type: 'button' });
  element.addEventListener('click', (event) => {
    event.stopPropagation();
    if (element.getAttribute('aria-disabled') !== 'true') action();
  });
  return element;
}

/** @param {number} count */
function indexes(count) {
  return Array.from({ length: count }, (_, index) => index);
}

/** The largest known value, or 0. @param {Iterable<number | null>} values */
function largest(values) {
  let most = 0;
  for (const value of values) if (value !== null && value > most) most = value;
  return most;
}
