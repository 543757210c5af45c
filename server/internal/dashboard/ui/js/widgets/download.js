// Saves a replay's file. A plain link could not carry the token.

import { explain, request } from '../api.js';
import { el } from '../dom.js';
import { iconButton } from './button.js';
import { toast } from './toast.js';

const downloadTimeoutMs = 30 * 60_000;
const keepBlobMs = 60_000;

/** @param {string} key */
async function download(key) {
  try {
    const response = await request('GET', `replays/${key}/file`, AbortSignal.timeout(downloadTimeoutMs));
    const name = /filename="?([^";]+)/.exec(response.headers.get('Content-Disposition') ?? '')?.[1] ?? key;
    const href = URL.createObjectURL(await response.blob());
    el('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), keepBlobMs);
  } catch (error) {
    toast(explain(error), 'bad');
  }
}

/** @param {string} key */
export const downloadButton = (key) => iconButton('download', 'Download the replay', () => download(key));
