// Keeps a page's own data fresh.

import { ApiError, explain, get, hasStatus } from './api.js';
import { poll } from './poll.js';
import { toast } from './widgets/toast.js';

/**
 * Polls a route. A server that is out of reach or wants a token is left to the shell; any other failure is told once.
 * @param {AbortSignal} signal
 * @param {string | (() => string)} path
 * @param {number} pauseMs
 * @param {(answer: any) => void} show
 */
export function watch(signal, path, pauseMs, show) {
  let failing = false;
  return poll(signal, pauseMs, async () => {
    let answer;
    try {
      answer = await get(typeof path === 'string' ? path : path());
    } catch (error) {
      if (!failing && error instanceof ApiError && !hasStatus(error, 401)) toast(explain(error), 'bad');
      failing = true;
      return;
    }
    failing = false;
    if (!signal.aborted) show(answer);
  });
}
