// Small helpers for the studio's own document.

export const $ = (id) => document.getElementById(id);

/** Make an element. Children that are strings become text, never markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

let toastTimer;

export function toast(message, kind = "note") {
  const box = $("toast");
  box.textContent = message;
  box.className = kind;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 3000 + 60 * message.length);
}

/** Show a dialog until `submit(fields)` succeeds or the user leaves. Errors show inside it. */
export function ask(dialog, submit) {
  const form = dialog.querySelector("form");
  const alert = form.querySelector("[role=alert]");
  alert.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit(form.elements);
      dialog.close();
    } catch (error) {
      alert.textContent = error.message;
    }
  };
  return shown(dialog);
}

export async function mayReplace(question) {
  $("confirm-text").textContent = question;
  return (await shown($("confirm-dialog"))) === "yes";
}

function shown(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
