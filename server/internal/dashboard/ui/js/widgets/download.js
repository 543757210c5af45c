// Saves a file of the API's. A plain link could not carry the token.

import { explain, request } from '../api.js';
import { el } from '../dom.js';
import { iconButton } from './button.js';
import { toast } from './toast.js';

const downloadTimeoutMs = 30 * 60_000;
const keepBlobMs = 60_000;

/** @param {string} disposition a header, with its name as a token, in quotes, or percent-encoded */
function fileNameIn(disposition) {
  const [, encoded, quoted, plain] = /filename(?:\*=utf-8''([^;]+)|="((?:[^"\\]|\\.)*)"|=([^;]+))/i.exec(disposition) ?? [];
  return encoded ? decodeURIComponent(encoded) : quoted?.replace(/\\(.)/g, '$1') ?? plain ?? '';
}

/** @param {string} path */
export async function download(path) {
  try {
    const response = await request('GET', path, AbortSignal.timeout(downloadTimeoutMs));
    const href = URL.createObjectURL(await response.blob());
    el('a', { href, download: fileNameIn(response.headers.get('Content-Disposition') ?? '') }).click();
    setTimeout(() => URL.revokeObjectURL(href), keepBlobMs);
  } catch (error) {
    toast(explain(error), 'bad');
  }
}

/** @param {string} key */
export const downloadButton = (key) => iconButton('download', 'Download the replay', () => download(`replays/${encodeURIComponent(key)}/file`));
