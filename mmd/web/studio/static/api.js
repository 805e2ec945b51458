// Requests to the service.

import { ask } from "./messages.js";

/** @import { Service } from "./replies.js" */

/**
 * GET `/studio/path`, or POST a file or a JSON value to it. Throws the service's error.
 * @param {string} path
 * @param {object} [body]
 */
export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const reply = await fetch(`/studio/${path}`, {
    method: body ? "POST" : "GET",
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body instanceof Blob ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer. Is mmd serve still running?");
  });
  if (!reply.ok) throw Object.assign(new Error(), (await reply.json()).error);
  return reply;
}

/** @type {() => Promise<unknown>} */
let restorePages = async () => {};

/** A request that misses a page is made again after this. @param {typeof restorePages} restore */
export function whenPagesAreGone(restore) {
  restorePages = restore;
}

/**
 * Like `request`, for a reply in JSON.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(path, body) {
  const reply = await request(path, body).catch(async (error) => {
    if (error.cause !== "page gone") throw error;
    await restorePages();
    return request(path, body);
  });
  return reply.json();
}

/**
 * Return what the service was started with, after asking for its token if it has one.
 * @returns {Promise<Service>}
 */
export async function start() {
  for (;;) {
    try {
      return await call("start");
    } catch (error) {
      if (!(error instanceof Error) || error.cause !== "bad token") throw error;
    }
    await ask("token-dialog", async ({ token }) => {
      sessionStorage.setItem("token", encodeHeader(token.value.trim()));
      await call("start").catch(() => Promise.reject(new Error("That is not the token.")));
    });
  }
}

/** A token is ASCII, and fetch throws on a header that is not. @param {string} text */
const encodeHeader = (text) => text.replace(/[^!-~]/g, "?");
