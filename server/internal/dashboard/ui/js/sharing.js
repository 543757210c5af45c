// The link for watching only.

import { explain, send } from './api.js';
import { el } from './dom.js';
import { button } from './widgets/button.js';
import { copyField } from './widgets/copy.js';
import { ask, tell } from './widgets/dialog.js';
import { toast } from './widgets/toast.js';

const isLoopback = () => /^(localhost|127\.[\d.]+|\[::1])$/.test(location.hostname);

export const revokeWatchLink = () => ask({
  title: ['Revoke the link for watching?'],
  body: [el('p', {}, 'Every link that you have given out stops working at once. You can make a new one.')],
  verb: 'Revoke',
  done: 'The link was revoked.',
  act: () => send('DELETE', 'watch-link'),
});

/**
 * Shows a link that lets a friend watch. It makes the token if there is none.
 * @param {string} hash of the page that the link opens
 */
export async function shareForWatching(hash) {
  /** @type {{token: string, page: string}} */
  let link;
  try {
    link = await send('PUT', 'watch-link');
  } catch (error) {
    toast(explain(error), 'bad');
    return;
  }
  const page = (isLoopback() && link.page) || location.origin + location.pathname;
  const field = copyField('link');
  field.show(`${page}?watch=${link.token}${hash}`);
  await tell(['A link for watching only'], [
    el('p', {}, "Whoever has it can watch this server's battles and replays, and read the results. It allows no action, and shows no player's address, key, invite code or join string."),
    field.root,
    isLoopback() && !link.page
      ? el('p', 'warn', 'Just now it works only on this machine. For your network or VPN, start the server with ', el('code', {}, '--http :7380'), '.')
      : el('p', {}, 'It works for those who can reach this page, as on your network or VPN. You can revoke it under Invite.'),
  ]);
}

/** @param {() => string} hash */
export const shareButton = (hash) => button('Share', () => shareForWatching(hash()));
