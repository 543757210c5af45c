// Reads a stream of frames.

import { request } from './api.js';

/** @import {Frame} from './types.js' */

// A server that loses power closes nothing, so silence has to count as failure.
const silenceMs = 20_000;

/**
 * Yields frames until the server ends the stream. It throws on failure, and once the signal is aborted.
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Frame>}
 */
export async function* readFrames(path, signal) {
  const connection = new AbortController();
  const close = () => connection.abort();
  signal.throwIfAborted();
  signal.addEventListener('abort', close, { signal: connection.signal });
  let watchdog = setTimeout(close, silenceMs);
  try {
    const { body } = await request('GET', path, connection.signal);
    if (!body) return;
    const reader = body.getReader();
    const decoder = new TextDecoder();
    let rest = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(close, silenceMs);
      const lines = (rest + decoder.decode(chunk.value, { stream: true })).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        signal.throwIfAborted();
        if (line) yield JSON.parse(line);
      }
    }
  } finally {
    clearTimeout(watchdog);
    close();
  }
}
