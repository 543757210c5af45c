// The backups in the data directory.

import { explain, send, slowTimeoutMs } from '../api.js';
import { el } from '../dom.js';
import { date, size, words } from '../format.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { Table } from '../widgets/table.js';
import { toast } from '../widgets/toast.js';

/** @import {Backup} from '../types.js' */

/** @param {AbortSignal} signal */
export function backupsTable(signal) {
  const make = button('Back up now', async () => {
    make.disabled = true;
    try {
      await send('POST', 'backups', undefined, slowTimeoutMs);
      toast('The backup is made.');
    } catch (error) {
      toast(explain(error), 'bad');
    }
    make.disabled = false;
    refresh();
  });

  /** @type {Table<Backup>} */
  const table = new Table({
    title: 'Backups',
    empty: 'There is no backup yet.',
    key: (b) => b.name,
    tools: [el('div', 'tools', make)],
    columns: [
      { title: 'Made', cell: (b) => [date(b.at), el('small', {}, words(b.kind.replace('-', ' ')))] },
      { title: 'File', cell: (b) => b.name },
      { title: 'Size', kind: 'number', cell: (b) => size(b.size_bytes) },
    ],
  });
  table.root.append(el('p', 'note',
    'They are in the folder ', el('code', {}, 'backups'), " of the data directory, and hold the database and the server's keys. To bring one back, stop the server and run ",
    el('code', {}, 'battlesync restore'), '.'));
  const refresh = watch(signal, 'backups', 10_000, ({ backups }) => table.show(backups));
  return table.root;
}
