// Numbers, times and codes as people read them.

const integers = new Intl.NumberFormat('en-GB', { maximumFractionDigits: 0 });
const decimals = new Intl.NumberFormat('en-GB', { maximumSignificantDigits: 3 });
const abbreviations = new Intl.NumberFormat('en', { notation: 'compact' });
const times = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const dates = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

/** @param {number} n */
export const count = (n) => integers.format(n);

/** @param {number} n */
export const roughCount = (n) => (n < 10_000 ? count(n) : abbreviations.format(n));

/** @param {number} n */
export const decimal = (n) => (Math.abs(n) >= 100 ? count(n) : decimals.format(Math.round(n * 100) / 100));

/** @param {number} n @param {string} one @param {string} many */
export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

/** @param {number} kbps */
export const rate = (kbps) => (kbps >= 1000 ? `${decimal(kbps / 1000)} Mbit/s` : `${kbps < 10 ? decimal(kbps) : count(kbps)} kbit/s`);

/** @param {number} ms */
export const millis = (ms) => `${decimal(ms)} ms`;

/** @param {number} bytes */
export const size = (bytes) => (bytes >= 1e6 ? `${decimal(bytes / 1e6)} MB` : `${count(Math.ceil(bytes / 1e3))} KB`);

/** @param {string} at */
export const time = (at) => times.format(new Date(at));

/** @param {string} at */
export const date = (at) => dates.format(new Date(at));

/** @param {string} from @param {string} to */
export const secondsBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

/**
 * As on a stopwatch: 4:05, or 1:04:05.
 * @param {number} seconds
 */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [h, m, s] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, String(whole % 60).padStart(2, '0')];
  return h ? `${h}:${String(m).padStart(2, '0')}:${s}` : `${m}:${s}`;
}

/**
 * Turns one of the server's codes into words: cut_short into "Cut short".
 * @param {string} code
 */
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');

const looseCollator = new Intl.Collator('en-GB', { sensitivity: 'base' });

/** Whether two names differ at most in case and accents. @param {string} a @param {string} b */
export const isSameName = (a, b) => looseCollator.compare(a.trim(), b.trim()) === 0;
