// Requests to the server. Paths are relative, so that a proxy may serve it under any prefix.

import { token } from './token.js';

const answerTimeoutMs = 10_000;
/** For what the server may work on for long: a backup, or the check before a restart. */
export const slowTimeoutMs = 5 * 60_000;

/** The server, or a proxy before it, answered with a failure. */
export class ApiError extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * A sentence for whatever a request threw.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof ApiError)) return 'The server cannot be reached.';
  return error.message.charAt(0).toUpperCase() + error.message.slice(1).replace(/\.?$/, '.');
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/**
 * Resolves with a successful response whose body is unread.
 * @param {string} method
 * @param {string} path below api/
 * @param {AbortSignal} signal
 * @param {object} [body]
 */
export async function request(method, path, signal, body) {
  const headers = new Headers();
  if (token()) headers.set('Authorization', `Bearer ${token()}`);
  if (body) headers.set('Content-Type', 'application/json');
  const response = await fetch(`api/${path}`, { method, headers, signal, cache: 'no-store', body: body && JSON.stringify(body) });
  if (response.ok) return response;
  const failure = await response.json().catch(() => null);
  throw new ApiError(response.status, failure?.detail || `The server answered with status ${response.status}`);
}

/**
 * @param {string} path
 * @returns {Promise<any>} the answer, in the shape that docs/api.md gives for the path
 */
export async function get(path) {
  return (await request('GET', path, AbortSignal.timeout(answerTimeoutMs))).json();
}

/**
 * @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<any>} the answer, if the route has one
 */
export async function send(method, path, body, timeoutMs = answerTimeoutMs) {
  const response = await request(method, path, AbortSignal.timeout(timeoutMs), body);
  return response.status === 204 ? undefined : response.json();
}
