// Small helpers. Text from pages enters the document through `element`, and so stays text.

const byId = (id) => document.getElementById(id);
const formatCount = new Intl.NumberFormat("en").format;

/** `element("p.note", {title: "…"}, "text", child)`. Names with a dash, and `role`, are attributes. */
function element(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

/** As many whole lines of a text as there is room for. */
const blurb = (text) => element("div.blurb", {}, element("p", { dir: "auto" }, text));

const thumbnails = new Map();
const failedPictures = new Set();

/** A picture that cannot be loaded takes itself away, and the text has its room. */
function picture(url) {
  if (!url || failedPictures.has(url)) return null;
  const image = element("img", { alt: "", draggable: false, decoding: "async" });
  image.onerror = () => {
    failedPictures.add(url);
    image.remove();
  };
  image.src = thumbnails.get(url) ?? url;
  return image;
}

/** The browser's storage may be off or full, and the page works without it. */
const memory = {
  get(key) {
    try {
      return JSON.parse(localStorage.getItem(`mmd ${key}`));
    } catch {
      return null;
    }
  },
  set(key, value) {
    try {
      localStorage.setItem(`mmd ${key}`, JSON.stringify(value));
    } catch {}
  },
};
