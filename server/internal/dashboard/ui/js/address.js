// The address bar holds the page and how it is set, as #/path?name=value, so that Back, a reload and a link all lead to the same view.

function parse() {
  const [path, query] = location.hash.replace(/^#\/?/, '').split(/\?(.*)/s);
  return { path, values: new URLSearchParams(query) };
}

let openPath = '';

/** Returns the path of the page that is about to be opened. */
export function openAddress() {
  openPath = parse().path;
  return openPath;
}

/** @param {string} name */
export const recall = (name) => parse().values.get(name) ?? '';

/**
 * Changes the address without a step in the history. An empty value is left out.
 * @param {Record<string, string>} changes
 */
export function remember(changes) {
  const { path, values } = parse();
  // The address changes a moment before the page does.
  if (path !== openPath) return;
  for (const [name, value] of Object.entries(changes)) {
    if (value) values.set(name, value);
    else values.delete(name);
  }
  const hash = `#/${path}${values.size ? `?${values}` : ''}`;
  if (hash !== location.hash) history.replaceState(history.state, '', hash);
}

/** @param {string} path a lasting one for the page that is open */
export function rename(path) {
  openPath = path;
  history.replaceState(history.state, '', `#/${path}`);
}
