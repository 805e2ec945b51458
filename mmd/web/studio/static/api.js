// Requests to the service.

import { ask } from "./messages.js";

/** @import { Service } from "./replies.js" */

/**
 * GET `/studio/path`, or POST a file or a JSON value to it. Throws the service's error.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(path, body) {
  const isFile = body instanceof Blob;
  const token = sessionStorage.getItem("token");
  const reply = await fetch(`/studio/${path}`, {
    method: body ? "POST" : "GET",
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: isFile ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer. Is mmd serve still running?");
  });
  const value = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(), value.error);
  return value;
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
