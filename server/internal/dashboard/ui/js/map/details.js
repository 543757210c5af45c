// The card of the agent or the object that is picked.

import { el, fill, untrusted } from '../dom.js';
import { count, words } from '../format.js';
import { numbers } from '../reasons.js';
import { button, iconButton } from '../widgets/button.js';
import { facts } from '../widgets/card.js';
import { playerName, sideMark } from '../widgets/labels.js';
import { SceneObject } from './objects.js';

/** @import {Agent, Field, Pickable} from './field.js' */

/** @param {Pickable} picked */
const health = (picked) => `${count(picked.health)} of ${count(picked.maxHealth)}`;

/** @param {Pickable} picked */
const position = ({ to, sum }) => `${[to.x, to.y, sum.zCm / 100].map((m) => m.toFixed(1)).join(', ')} m`;

/** @param {Field} field @param {Agent} agent */
function agentFacts(field, agent) {
  const party = field.parties.get(agent.party);
  const owner = party && field.memberName(party.owner);
  const refusal = agent.lastRefusal;
  return facts([
    ['Agent', `${agent.id}${agent.horse ? ', a horse' : agent.hero ? ', a hero' : ''}`],
    ['Health', agent.fate ? words(agent.fate) : health(agent)],
    ['Party', party && playerName(field.partyName(party))],
    ['Simulated by', owner && party?.owner !== party?.player && playerName(owner)],
    ['Horse', agent.mount && health(agent.mount)],
    ['Speed', !agent.fate && `${(agent.mount ?? agent).speedMPerS.toFixed(1)} m/s`],
    ['Position', position(agent)],
    [refusal?.observed ? 'Let pass' : 'Refused', refusal && el('span', {}, el('code', {}, refusal.reason), el('small', {}, numbers(refusal)))],
  ]);
}

/** @param {Field} field @param {SceneObject} object */
function objectFacts(field, object) {
  const party = field.parties.get(object.party);
  const owner = field.memberName(object.owner);
  return facts([
    ['Health', object.gone ? 'Removed' : object.destroyed ? 'Destroyed' : object.maxHealth > 0 && health(object)],
    ['Party', party && playerName(field.partyName(party))],
    [object.worked ? 'Worked by' : 'Simulated by', owner && playerName(owner)],
    ['Radius', `${object.radiusM} m${object.carries ? ', carries men' : ''}`],
    ['Yaw', `${(Math.round(object.sum.yawTenths / 10) + 360) % 360}°`],
    ['Position', position(object)],
  ]);
}

/** @param {{follow: () => void, unpick: () => void}} controls */
export function detailsCard({ follow, unpick }) {
  const title = el('h3');
  const meter = el('meter', { 'aria-label': 'Health' });
  const list = el('dl', 'facts');
  const followButton = button('Follow', follow);
  const root = el('section', { class: 'details', 'aria-label': 'Details', hidden: true },
    el('header', {}, title, iconButton('close', 'Close', unpick)), meter, list, followButton);

  /** @param {Field} field @param {Pickable | undefined} picked @param {boolean} following */
  function show(field, picked, following) {
    root.hidden = !picked;
    if (!picked) return;
    const isObject = picked instanceof SceneObject;
    fill(title, sideMark(picked.side), isObject ? `Object ${picked.id}` : untrusted(picked.troop || 'Unnamed troop'));
    meter.hidden = !picked.maxHealth;
    meter.value = picked.health / (picked.maxHealth || 1);
    fill(list, ...(isObject ? objectFacts(field, picked) : agentFacts(field, picked)));
    followButton.hidden = isObject ? picked.gone : Boolean(picked.fate);
    followButton.setAttribute('aria-pressed', String(following));
  }
  return { root, show };
}
