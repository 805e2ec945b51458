// Mends what a page's scripts or missing files would have: covers over it, and text on its own colour.

const MOST_ELEMENTS = 20_000;
const COVER = 0.2; // Of the frame.
const LEAST_CONTRAST = 50; // In lightness, of 255.

/** @param {Element} each */
export const holdsValue = (each) =>
  each.localName === "img" ||
  [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());

/** Return nothing for a colour that is mostly see-through, and NaN for one not in RGB. @param {string} colour */
function lightness(colour) {
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  if (alpha < 0.5) return undefined;
  return colour.startsWith("rgb") ? 0.3 * red + 0.59 * green + 0.11 * blue : Number.NaN;
}

/** @param {Document} page */
export function makeLegible(page) {
  const view = page.defaultView;
  if (!view || !page.body) return;
  const elements = [page.documentElement, page.body, ...page.body.querySelectorAll("*")];
  for (const each of page.querySelectorAll("[data-mmd-ink]")) each.removeAttribute("data-mmd-ink");
  const isDark = view.getComputedStyle(page.documentElement).colorScheme === "dark";
  /** @type {Map<Element | null, number>} */
  const grounds = new Map([[null, isDark ? 0 : 255]]);
  /** @type {[Element, string, string][]} */
  const marks = []; // They are set afterwards, or each would have the page laid out again.
  for (const each of elements.slice(0, MOST_ELEMENTS)) {
    const style = view.getComputedStyle(each);
    // A picture or a gradient has no one lightness.
    const isPainted = !/^(none|url\("data:,"\))$/.test(style.backgroundImage);
    const own = isPainted ? Number.NaN : lightness(style.backgroundColor);
    const ground = own ?? grounds.get(each.parentElement) ?? 255;
    grounds.set(each, ground);
    if (holdsValue(each) && Math.abs((lightness(style.color) ?? ground) - ground) < LEAST_CONTRAST)
      marks.push([each, "data-mmd-ink", ground < 128 ? "light" : "dark"]);
    if (style.position === "fixed" || style.position === "absolute") {
      const { width, height } = each.getBoundingClientRect();
      const share = (width * height) / (view.innerWidth * view.innerHeight);
      const isCover = style.position === "fixed" ? share > COVER : share > 0.9 && own !== undefined;
      if (isCover) marks.push([each, "data-mmd-cover", ""]);
    }
  }
  for (const [each, name, value] of marks) each.setAttribute(name, value);
}
