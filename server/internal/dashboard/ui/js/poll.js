// Repeats work for as long as somebody can see the page.

/**
 * Runs the task now and then after every pause, never twice at once, and not in a hidden tab.
 * @param {AbortSignal} signal
 * @param {number} pauseMs
 * @param {() => Promise<void>} task
 * @returns {() => void} runs it again without waiting for the pause
 */
export function poll(signal, pauseMs, task) {
  let timer = 0;
  let running = false;
  let again = false;
  async function run() {
    clearTimeout(timer);
    again = running;
    if (running || signal.aborted || document.hidden) return;
    running = true;
    try {
      await task();
    } finally {
      running = false;
      timer = setTimeout(run, again ? 0 : pauseMs);
    }
  }
  document.addEventListener('visibilitychange', run, { signal });
  queueMicrotask(run);
  return run;
}
