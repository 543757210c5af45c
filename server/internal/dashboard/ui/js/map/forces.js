// The strength of the sides, and their parties.

import { arrange, el, fill } from '../dom.js';
import { count, plural, roughCount, words } from '../format.js';
import { playerName, sideLabel } from '../widgets/labels.js';

/** @import {Party, Side} from '../types.js' */
/** @import {Field} from './field.js' */

/** @type {Side[]} */
const sides = ['attackers', 'defenders', ''];

/** @param {Party[]} parties @param {'men' | 'reserves'} key */
const sum = (parties, key) => parties.reduce((total, party) => total + party[key], 0);

export class Forces {
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #pick;
  #bars = [el('span', 'attackers'), el('span', 'defenders')];
  #balance = el('div', { class: 'balance', 'aria-hidden': 'true' }, ...this.#bars);
  #groups = sides.map((side) => {
    const [head, list] = [el('h3'), el('div')];
    return { side, head, list, root: el('section', { class: `side ${side}`, hidden: true }, head, list) };
  });
  #note = el('p', 'forces-note');
  root = el('aside', { class: 'forces', 'aria-label': 'Parties' }, this.#balance, ...this.#groups.map(({ root }) => root), this.#note);

  /** @param {(party: number) => void} pick */
  constructor(pick) {
    this.#pick = pick;
  }

  /** @param {Field} field */
  show(field) {
    for (const id of this.#rows.keys()) if (!field.parties.has(id)) this.#rows.delete(id);
    const men = this.#groups.map(({ side, head, list, root }) => {
      const parties = [...field.parties.values()].filter((party) => party.side === side);
      const reserves = sum(parties, 'reserves');
      root.hidden = !parties.length;
      fill(head, sideLabel(side) || 'Visitors', reserves > 0 && el('small', {}, `+${roughCount(reserves)} in reserve`), el('b', {}, count(sum(parties, 'men'))));
      arrange(list, parties.map((party) => this.#row(field, party)));
      return sum(parties, 'men');
    });
    this.#balance.hidden = !men[0] && !men[1];
    this.#bars.forEach((bar, i) => { bar.style.flexGrow = String(men[i]); });
    const spectators = [...field.members.values()].filter((member) => member.spectator).length;
    fill(this.#note, field.parties.size ? spectators > 0 && plural(spectators, 'spectator') : 'Nobody has entered yet.');
  }

  /** @param {Field} field @param {Party} party */
  #row(field, party) {
    const row = this.#rows.get(party.id) ?? el('button', { type: 'button', class: 'party', click: () => this.#pick(party.id) });
    this.#rows.set(party.id, row);
    const member = field.members.get(party.player);
    const presence = party.player ? member?.presence ?? 'present' : 'NPC';
    const state = presence === 'present' && member?.stalled ? 'stalled' : presence;
    fill(row,
      el('span', 'party-name', playerName(field.partyName(party)), state !== 'present' && el('small', {}, words(state))),
      el('small', {}, plural(party.kills, 'kill')),
      el('b', {}, count(party.men)));
    return row;
  }
}
