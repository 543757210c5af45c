// Brings back how far each page of the history was scrolled. The browser would try before the page has its data.

const storageKey = 'battlesync.scroll';
const keptEntries = 50;
const patienceMs = 5000;

history.scrollRestoration = 'manual';

/** @type {Map<string, number>} By the name of an entry of the history, oldest first. */
let positionsPx = new Map();
try {
  positionsPx = new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? '[]'));
} catch {
  // Storage is switched off, so positions last as long as the page.
}
addEventListener('pagehide', () => {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([...positionsPx].slice(-keptEntries)));
  } catch {
    // As above.
  }
});

/** @param {AbortSignal} signal the life of a page that has just been opened */
export function keepScroll(signal) {
  if (!history.state?.entry) history.replaceState({ entry: String(Math.random()) }, '');
  const { entry } = history.state;
  const wantedPx = positionsPx.get(entry) ?? 0;
  let untilMs = performance.now() + patienceMs;

  function restore() {
    if (signal.aborted || performance.now() > untilMs) return;
    scrollTo(0, wantedPx);
    if (Math.abs(scrollY - wantedPx) < 1) untilMs = 0;
    else requestAnimationFrame(restore);
  }
  restore();
  for (const name of ['wheel', 'pointerdown', 'keydown']) addEventListener(name, () => { untilMs = 0; }, { signal, passive: true });
  addEventListener('scroll', () => {
    if (performance.now() > untilMs && history.state?.entry === entry) positionsPx.set(entry, scrollY);
  }, { signal, passive: true });
}
