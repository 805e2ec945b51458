// What the view and the studio share. Text from pages enters them through `element`, as text.

export const formatCount = new Intl.NumberFormat("en").format;

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/**
 * The element that a selector finds in the page's own markup.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page lacks ${selector}.`);
  return /** @type {T} */ (found);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export const byId = (id, type) => find(`#${id}`, type);

/** No `instanceof` here: a frame's elements have classes of their own. @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/**
 * `element("p.note", {title: "…"}, "text", child)`. Names with a dash, and `role`, are attributes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} description
 * @param {Partial<HTMLElementTagNameMap[NoInfer<Tag>]> & Record<`${string}-${string}`, string>} [properties]
 * @param {(Node | string | null | undefined | false)[]} children
 */
export function element(description, properties, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = document.createElement(/** @type {Tag} */ (tag));
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes("-") || name === "role") made.setAttribute(name, String(value));
    else Reflect.set(made, name, value);
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * Have the browser save a text as a file.
 * @param {string} name
 * @param {string} text
 */
export function download(name, text, type = "") {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The browser's storage may be off or full, and a page works without it. */
export const memory = {
  /** @param {string} key @returns {unknown} */
  get(key) {
    try {
      return JSON.parse(localStorage.getItem(`mmd ${key}`) ?? "null");
    } catch {
      return null;
    }
  },
  /**
   * Return whether it was kept.
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    try {
      localStorage.setItem(`mmd ${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};

/**
 * The focus goes to the control in the same place, or else to the last, or else to `spare`.
 * @param {Element} parent
 * @param {HTMLElement[]} children
 * @param {HTMLElement} [spare]
 */
export function replaceKeepingFocus(parent, children, spare) {
  const at = [...parent.children].findIndex((child) => child.contains(document.activeElement));
  parent.replaceChildren(...children);
  if (at < 0) return;
  const successor = children[at] ?? children.at(-1) ?? spare;
  (successor?.querySelector("input") ?? successor?.querySelector("button") ?? successor)?.focus();
}
