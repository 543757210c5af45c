// A replay's refusals and deaths, each of which leads to its moment.

import { recall, remember } from '../address.js';
import { el, fill, untrusted } from '../dom.js';
import { clock, count, plural, words } from '../format.js';
import { meaning, numbers } from '../reasons.js';
import { button } from '../widgets/button.js';
import { badge, playerName, sideMark } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {Death, ListedRefusal, Named, ReplayEvents} from '../types.js' */

// A death is shown from a little before, while there is still an agent to pick.
const runUpS = 1.5;
const kinds = [['', 'Refusals and heroes'], ['refusals', 'Refusals'], ['deaths', 'All deaths'], ['all', 'Everything']];

/** @param {Death | ListedRefusal} event */
function describe(event) {
  if ('fate' in event) {
    return [el('span', 'inline', sideMark(event.side), untrusted(event.troop || 'Unnamed troop')), el('small', {}, words(event.fate) + (event.hero ? ', a hero' : event.horse ? ', a horse' : ''))];
  }
  return [
    el('span', 'inline', badge(event.observed ? 'Let pass' : 'Refused', event.observed ? 'warn' : 'bad'), el('code', {}, event.reason), event.count > 1 && `×${count(event.count)}`),
    el('small', {}, [meaning(event.reason), numbers(event)].filter(Boolean).join(': ')),
  ];
}

/** @param {(atS: number, agent: number | undefined) => void} go @param {(name: string, client: number) => Named} named */
export function eventList(go, named) {
  /** @type {ReplayEvents | undefined} */
  let known;
  const kind = el('select', { 'aria-label': 'Which events' }, ...kinds.map(([value, label]) => el('option', { value, selected: value === recall('only') }, label)));
  const note = el('p', { class: 'note warn', hidden: true });

  /** @type {Table<Death | ListedRefusal>} */
  const table = new Table({
    title: 'Events',
    empty: 'There are none of this kind.',
    key: (e) => ('fate' in e ? `death ${e.agent}` : `${e.t} ${e.client} ${e.reason}`),
    terms: (e) => [e.name, ...('fate' in e ? [e.troop, e.fate, e.side] : [e.reason, meaning(e.reason)])],
    tools: [el('div', 'tools beside', kind)],
    columns: [
      { title: 'Time', kind: 'number', order: (e) => e.t, cell: (e) => clock(e.t) },
      { title: 'Whose', kind: 'wide', order: (e) => e.name, cell: (e) => playerName(named(e.name, e.client)) },
      { title: 'What', cell: describe },
      { title: 'Actions', kind: 'actions', cell: (e) => button('Show', () => go('fate' in e ? Math.max(0, e.t - runUpS) : e.t, e.agent)) },
    ],
  });
  table.root.append(note);

  /** @param {ReplayEvents} events */
  function show(events) {
    known = events;
    const deaths = events.deaths.filter(({ hero }) => kind.value !== 'refusals' && (hero || kind.value));
    table.show([...(kind.value === 'deaths' ? [] : events.refusals), ...deaths].sort((a, b) => a.t - b.t));
    note.hidden = !events.omitted && !events.problem;
    fill(note, events.problem && `The list ends early: ${events.problem}. `, events.omitted > 0 && `There was no room for ${plural(events.omitted, 'more event')}.`);
  }
  kind.addEventListener('change', () => {
    remember({ only: kind.value });
    if (known) show(known);
  });
  return { root: table.root, show };
}
