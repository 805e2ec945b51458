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
  const elements = (root = document, found = []) => {
    for (const element of root.querySelectorAll("*")) {
      found.push(element);
      if (element.shadowRoot) elements(element.shadowRoot, found);
    }
    return found;
  };
  const state = () => [document.readyState === "complete", changes, short.size, long.size];
  // A page can hide a member of `document` with an element of that name.
  const serializer = new XMLSerializer();
  const {get} = Object.getOwnPropertyDescriptor(Document.prototype, "doctype");
  const declared = get.bind(document);
  const doctype = () => declared() ? serializer.serializeToString(declared()) : "";
  Object.defineProperty(window, "__mmd", {
    value: {state, elements, doctype, texts: new Set(), heights: new WeakMap()}});
})();
"""

# The page with each open shadow tree in its host, as it is shown. Playwright's `content` would
# first compile 350 kB of its own code in every page.
HTML = """() => {
  const root = document.documentElement, doctype = __mmd.doctype();
  if (!__mmd.elements().some(each => each.shadowRoot)) return doctype + (root?.outerHTML ?? "");
  const inert = document.implementation.createHTMLDocument();  // No constructor runs in it.
  const copy = (node, parent) => {
    if (node instanceof HTMLSlotElement && node.getRootNode() !== document) {
      const assigned = node.assignedNodes();
      for (const child of assigned.length ? assigned : node.childNodes) copy(child, parent);
      return;
    }
    const twin = parent.appendChild(inert.importNode(node, node instanceof HTMLTemplateElement));
    for (const child of node.shadowRoot?.childNodes ?? []) copy(child, twin);
    for (const child of node.childNodes) if (!child.assignedSlot) copy(child, twin);
    return twin;
  };
  return doctype + copy(root, inert.createDocumentFragment()).outerHTML;
}"""

# No other window can open and no file can be saved, so links and forms must use this one.
STAY_IN_WINDOW = """() => {
  for (const element of __mmd.elements()) {
    if (element.getAttribute("target") === "_blank") element.removeAttribute("target");
    if (element.matches("a[download]")) element.removeAttribute("download");
  }
}"""

# The fields of `paging.Size`.
MEASURE = """() => {
  const elements = __mmd.elements(), before = __mmd.texts, texts = __mmd.texts = new Set();
  let height = 0, bytes = new Blob([document.documentElement.outerHTML]).size, shown = 0;
  for (const element of elements) {
    height = Math.max(height, element.scrollHeight);
    bytes += element.shadowRoot?.innerHTML.length ?? 0;
    if (element.closest("head, script, style")) continue;
    shown += element.checkVisibility();
    for (const node of element.childNodes)
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) texts.add(node.data);
  }
  const kept = [...before].filter(text => texts.has(text)).length;
  return [shown, height, bytes, texts.size - kept, before.size - kept];
}"""

# A screen at a time, since what asks for more may stand above a tall footer.
SCROLL = """async isThorough => {
  const frame = () => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 100); });
  const page = document.scrollingElement ?? document.documentElement;
  const boxes = __mmd.elements().filter(box =>
    box !== page && box.clientHeight > 40 && box.firstElementChild &&
    (isThorough || box.scrollHeight > box.clientHeight) &&
    /auto|scroll/.test(getComputedStyle(box).overflowY));
  boxes.sort((one, other) => other.scrollHeight - one.scrollHeight);
  for (const box of [...boxes.slice(0, 5), page]) {
    const screen = box === page ? innerHeight : box.clientHeight;
    const go = async top => {
      box.scrollTo({top, behavior: "instant"});
      await frame();
      await frame();
    };
    if (box !== page) box.scrollIntoView({block: "end", behavior: "instant"});
    if (isThorough) {
      // With no pictures, a list may be too short for its end ever to leave the screen.
      const first = box === page ? document.body : box.firstElementChild;
      const push = first?.animate({marginTop: ["200vh", "200vh"]}, 60000);
      await go(0);
      push?.cancel();
    }
    const end = box.scrollHeight, known = isThorough ? 0 : __mmd.heights.get(box) ?? 0;
    __mmd.heights.set(box, end);
    let top = Math.max(0, Math.min(known, end) - 2 * screen, end - 30 * screen);
    for (; top < end - screen; top += 0.9 * screen) await go(top);
    await go(end);
    if (box.scrollHeight <= screen)
      (box === page ? document : box).dispatchEvent(new Event("scroll", {bubbles: box === page}));
  }
}"""
