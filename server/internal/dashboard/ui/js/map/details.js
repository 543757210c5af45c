// The card of the agent that is picked.

import { el, fill, untrusted } from '../dom.js';
import { count, words } from '../format.js';
import { numbers } from '../reasons.js';
import { button, iconButton } from '../widgets/button.js';
import { facts } from '../widgets/card.js';
import { sideMark } from '../widgets/labels.js';

/** @import {Agent, Field} from './field.js' */

/** @param {Agent} agent */
const health = (agent) => `${count(agent.health)} of ${count(agent.maxHealth)}`;

/** @param {{follow: () => void, unpick: () => void}} controls */
export function agentDetails({ follow, unpick }) {
  const title = el('h3');
  const meter = el('meter', { 'aria-label': 'Health' });
  const list = el('dl', 'facts');
  const followButton = button('Follow', follow);
  const root = el('section', { class: 'details', 'aria-label': 'Agent', hidden: true },
    el('header', {}, title, iconButton('close', 'Close', unpick)), meter, list, followButton);

  /** @param {Field} field @param {Agent | undefined} agent @param {boolean} following */
  function show(field, agent, following) {
    root.hidden = !agent;
    if (!agent) return;
    const party = field.parties.get(agent.party);
    const owner = party && field.memberName(party.owner);
    const refusal = agent.lastRefusal;
    fill(title, sideMark(agent.side), untrusted(agent.troop || 'Unnamed troop'));
    meter.value = agent.health / agent.maxHealth;
    fill(list, ...facts([
      ['Agent', `${agent.id}${agent.horse ? ', a horse' : agent.hero ? ', a hero' : ''}`],
      ['Health', agent.fate ? words(agent.fate) : health(agent)],
      ['Party', party && untrusted(field.partyName(party))],
      ['Simulated by', owner && party?.owner !== party?.player && untrusted(owner)],
      ['Horse', agent.mount && health(agent.mount)],
      ['Speed', !agent.fate && `${(agent.mount ?? agent).speedMPerS.toFixed(1)} m/s`],
      ['Position', `${[agent.to.x, agent.to.y, agent.sum.zCm / 100].map((m) => m.toFixed(1)).join(', ')} m`],
      [refusal?.observed ? 'Let pass' : 'Refused', refusal && el('span', {}, el('code', {}, refusal.reason), el('small', {}, numbers(refusal)))],
    ]));
    followButton.hidden = Boolean(agent.fate);
    followButton.setAttribute('aria-pressed', String(following));
  }
  return { root, show };
}
