// Keeps the token that the API wants from other machines.

// Servers behind one proxy share an origin, so the path tells their tokens apart.
const storageKey = `battlesync.token:${new URL('.', location.href).pathname}`;

let current = '';
try {
  current = localStorage.getItem(storageKey) ?? '';
} catch {
  // Storage is switched off, so a token lasts as long as the page.
}

// A watcher's token stays in the address, so that it never takes the place of the admin's in this browser.
const watchToken = new URLSearchParams(location.search).get('watch');

/** Whether the page was opened by a link for watching only. */
export const isWatcher = watchToken !== null;

export const token = () => (watchToken === null ? current : `watch-${watchToken.replace(/^watch-|[^\w]/g, '')}`);

/**
 * Returns false for text that no header could carry.
 * @param {string} text
 */
export function keepToken(text) {
  if (!/^[!-~]+$/.test(text)) return false;
  current = text;
  try {
    localStorage.setItem(storageKey, text);
  } catch {
    // As above.
  }
  return true;
}

/** Takes a token out of the address bar, and reports whether there was one. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith('#token=')) return false;
  // A plus sign is part of the token, not a space.
  keepToken(new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token') ?? '');
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}
