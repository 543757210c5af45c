// Keeps a page's own data fresh.

import { ApiError, explain, get, hasStatus } from './api.js';
import { poll } from './poll.js';
import { toast } from './widgets/toast.js';

/**
 * Polls a route. A server that is out of reach or wants a token is left to the shell; any other failure is told once.
 * An answer is dropped if the path has changed since it was asked for.
 * @param {AbortSignal} signal
 * @param {string | (() => string)} path
 * @param {number} pauseMs
 * @param {(answer: any) => void} show
 */
export function watch(signal, path, pauseMs, show) {
  let failing = false;
  return poll(signal, pauseMs, async () => {
    const pathNow = () => (typeof path === 'string' ? path : path());
    const asked = pathNow();
    let answer;
    try {
      answer = await get(asked);
    } catch (error) {
      if (!failing && error instanceof ApiError && !hasStatus(error, 401)) toast(explain(error), 'bad');
      failing = true;
      return;
    }
    failing = false;
    if (!signal.aborted && asked === pathNow()) show(answer);
  });
}
