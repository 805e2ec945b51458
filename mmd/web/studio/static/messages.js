// Toasts and dialogs.

import { byId, find, targetOf } from "./dom.js";

let toastTimer = 0;

/** @param {string} message */
export function toast(message, kind = "note") {
  const box = byId("toast");
  box.textContent = message;
  box.className = kind;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 3000 + 60 * message.length);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

addEventListener("click", (event) => {
  if (targetOf(event).matches("[data-closes]")) targetOf(event).closest("dialog")?.close();
});

let atWork = 0;

/**
 * Wrap an event's handler, so that the user sees that it is at work and how it fails.
 * @template T
 * @param {(event: T) => unknown} action
 * @returns {(event: T) => Promise<void>}
 */
export function attempt(action) {
  return async (event) => {
    document.body.ariaBusy = String(++atWork > 0);
    try {
      await action(event);
    } catch (error) {
      toast(messageOf(error), "error");
    } finally {
      document.body.ariaBusy = String(--atWork > 0);
    }
  };
}

/**
 * For a button that removes its row: a double click would hit the next row's too.
 * @param {() => unknown} action
 * @returns {(event: MouseEvent) => unknown}
 */
export const once = (action) => (event) => event.detail < 2 && action();

export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

/** @param {string} dialogId */
export const formOf = (dialogId) => find(`#${dialogId} form`, HTMLFormElement);

/** A dialog's inputs, by name. @param {string} dialogId */
export const fieldsOf = (dialogId) =>
  /** @type {Record<string, HTMLInputElement>} */ (
    /** @type {unknown} */ (formOf(dialogId).elements)
  );

/**
 * Show a dialog until `submit` succeeds or the user leaves. Errors show inside it.
 * @param {string} dialogId
 * @param {(fields: Record<string, HTMLInputElement>) => Promise<unknown>} submit
 */
export function ask(dialogId, submit) {
  const alert = find(`#${dialogId} form [role=alert]`);
  alert.textContent = "";
  let isAtWork = false; // A double click submits twice.
  formOf(dialogId).onsubmit = async (event) => {
    event.preventDefault();
    if (isAtWork) return;
    isAtWork = true;
    try {
      await submit(fieldsOf(dialogId));
      byId(dialogId, HTMLDialogElement).close();
    } catch (error) {
      alert.textContent = messageOf(error);
    } finally {
      isAtWork = false;
    }
  };
  return shown(dialogId);
}

/** @param {string} question @param {string} answer */
export async function mayGoOn(question, answer) {
  find("#confirm-dialog .primary").textContent = answer;
  byId("confirm-text").textContent = question;
  return (await shown("confirm-dialog")) === "yes";
}

/** @param {string} dialogId @returns {Promise<string>} */
export function shown(dialogId) {
  const dialog = byId(dialogId, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}
