"""The JavaScript that mmd runs in a page."""

# Runs before the page's own scripts.
WATCH = """
(() => {
  // Even with its UDP off, WebRTC would join the local network's multicast DNS.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
  let changes = 0;
  const observer = new MutationObserver(() => changes++), attach = Element.prototype.attachShadow;
  const watch = root =>
    (observer.observe(root, {subtree: true, childList: true, characterData: true}), root);
  watch(document);
  Element.prototype.attachShadow = function (how) { return watch(attach.call(this, how)); };
  const short = new Set(), long = new Set(), set = setTimeout, clear = clearTimeout;
  window.setTimeout = (callback, delay, ...rest) => {
    const id = set(callback, delay, ...rest), timers = delay <= 2000 ? short : long;
    if (delay > 100 && delay <= 5000) {
      timers.add(id);
      set(() => { if (timers.delete(id) && timers === short) changes++; }, delay);
    }
    return id;
  };
  window.clearTimeout = id => { short.delete(id); long.delete(id); clear(id); };
  // The document and a form have a member for each named element, which hides the DOM's own.
  const Form = HTMLFormElement, {get, getPrototypeOf} = Reflect, page = document;
  const own = node => node !== page && !(node instanceof Form) ? node : new Proxy({}, {
    get(_, name) {
      const member = get(getPrototypeOf(node), name, node);
      return typeof member === "function" ? member.bind(node) : member;
    }});
  const dom = own(page), serializer = new XMLSerializer();
  const elements = (root = dom, found = []) => {
    for (const element of root.querySelectorAll("*")) {
      found.push(element);
      const {shadowRoot} = own(element);
      if (shadowRoot) elements(shadowRoot, found);
    }
    return found;
  };
  const state = () => [dom.readyState === "complete", changes, short.size, long.size];
  const doctype = () => dom.doctype ? serializer.serializeToString(dom.doctype) : "";
  const last = {shown: 0, seen: new WeakSet(), texts: new Set(), heights: new WeakMap()};
  Object.defineProperty(window, "__mmd", {value: {own, dom, elements, state, doctype, last}});
})();
"""

# The page with each open shadow tree in its host, as it is shown. Playwright's `content` would
# first compile 350 kB of its own code in every page.
HTML = """() => {
  const {own, dom, elements} = __mmd, root = dom.documentElement, doctype = __mmd.doctype();
  if (!elements().some(each => own(each).shadowRoot)) return doctype + (root?.outerHTML ?? "");
  const inert = dom.implementation.createHTMLDocument();  // No constructor runs in it.
  const copy = (node, parent) => {
    if (node instanceof HTMLSlotElement && node.getRootNode() !== document) {
      const assigned = node.assignedNodes();
      for (const child of assigned.length ? assigned : node.childNodes) copy(child, parent);
      return;
    }
    const twin = inert.importNode(node, node instanceof HTMLTemplateElement);
    own(parent).appendChild(twin);
    for (const child of own(node).shadowRoot?.childNodes ?? []) copy(child, twin);
    for (const child of own(node).childNodes) if (!own(child).assignedSlot) copy(child, twin);
    return twin;
  };
  return doctype + copy(root, inert.createDocumentFragment()).outerHTML;
}"""

# No other window can open and no file can be saved, so links and forms must use this one.
STAY_IN_WINDOW = """() => {
  for (const element of __mmd.elements().map(__mmd.own)) {
    if (element.getAttribute("target") === "_blank") element.removeAttribute("target");
    if (element.matches("a[download]")) element.removeAttribute("download");
  }
}"""

# The fields of `paging.Size`. It runs after each batch, so it asks little of the earlier ones.
MEASURE = """() => {
  const {own, dom, last} = __mmd, elements = __mmd.elements(), unseen = /^(script|style|title)$/;
  const roots = [document], grown = new Set(), before = last.texts, texts = new Set();
  let height = 0, bytes = new Blob([dom.documentElement.outerHTML]).size, shown = 0, kept = 0;
  for (const element of elements) {
    const members = own(element), {shadowRoot} = members;
    if (shadowRoot) bytes += shadowRoot.innerHTML.length, roots.push(shadowRoot);
    shown += members.checkVisibility();
    if (last.seen.has(element)) continue;
    last.seen.add(element);
    for (let up = element; up && !grown.has(up); up = own(up).parentNode ?? own(up).host)
      grown.add(up);
  }
  for (const element of shown > last.shown && grown.size ? grown : elements)
    height = Math.max(height, own(element).scrollHeight ?? 0);
  for (const root of roots) {
    const walker = dom.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; node = walker.nextNode();) {
      const {data} = node;
      if (before.has(data) || data.trim() && !unseen.test(own(node.parentNode).localName))
        texts.add(data);
    }
  }
  for (const text of before) kept += texts.has(text);
  Object.assign(last, {shown, texts});
  return [shown, height, bytes, texts.size - kept, before.size - kept];
}"""

# A screen at a time, since what asks for more may stand above a tall footer. The boxes that scroll
# are looked for again only when those that are known bring no more.
SCROLL = """async isThorough => {
  const frame = () => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 100); });
  const {own, dom, last} = __mmd, page = dom.scrollingElement ?? dom.documentElement;
  if (isThorough || !last.boxes) last.boxes = __mmd.elements().filter(box =>
    box !== page && own(box).firstElementChild && own(box).clientHeight > 40 &&
    /auto|scroll/.test(getComputedStyle(box).overflowY));
  const boxes = last.boxes.filter(box =>
    isThorough || own(box).scrollHeight > own(box).clientHeight);
  boxes.sort((one, other) => own(other).scrollHeight - own(one).scrollHeight);
  for (const element of [...boxes.slice(0, 5), page]) {
    const box = own(element), screen = box === page ? innerHeight : box.clientHeight;
    const go = async top => {
      box.scrollTo({top, behavior: "instant"});
      await frame();
      await frame();
    };
    if (box !== page) box.scrollIntoView({block: "end", behavior: "instant"});
    if (isThorough) {
      // With no pictures, a list may be too short for its end ever to leave the screen.
      const first = own(box === page ? dom.body : box.firstElementChild);
      const push = first?.animate({marginTop: ["200vh", "200vh"]}, 60000);
      await go(0);
      push?.cancel();
    }
    const end = box.scrollHeight, known = isThorough ? 0 : last.heights.get(element) ?? 0;
    last.heights.set(element, end);
    let top = Math.max(0, Math.min(known, end) - 2 * screen, end - 30 * screen);
    for (; top < end - screen; top += 0.9 * screen) await go(top);
    await go(end);
    if (box.scrollHeight <= screen)
      (box === page ? dom : box).dispatchEvent(new Event("scroll", {bubbles: box === page}));
  }
}"""
