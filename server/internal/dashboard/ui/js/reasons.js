// What the reason codes of docs/rules.md and the drops of docs/server.md mean.

import { decimal } from './format.js';

/** @type {Record<string, [meaning: string, unit?: string]>} */
const reasons = {
  too_fast: ['An agent or an object moved further than its speed allows', 'm'],
  too_steep: ['Climbed or fell too fast', 'm'],
  out_of_bounds: ['Outside the bounds of the scene', 'm'],
  out_of_reach: ['Too far from its target', 'm'],
  outside_start_rect: ['Fielded outside the starting area', 'm'],
  over_damage: ['More damage than the weapon, or a fist, can do'],
  over_healing: ['More healing than the server allows'],
  too_many_victims: ['One blow struck too many'],
  too_many_agents: ['The battle is full of agents'],
  too_many_parties: ['The battle is full of parties'],
  too_many_objects: ['The scene is full of objects'],
  too_often: ['Sent faster than the limit'],
  too_old: ['The hit was claimed too late', 's'],
  late: ['Somebody died while the claim was on its way. No fault'],
  attacker_dead: ['The attacker was dead or withdrawn', 's'],
  no_swing: ['A hit without a swing before it', 's'],
  no_shot: ['A missile that was never released'],
  no_charge: ['A charge without a moving horse', 'm/s'],
  no_fall: ['Fall damage without a fall', 'm'],
  no_weapon: ['A weapon that the agent does not carry'],
  no_shield: ['A block without a shield'],
  impossible_flight: ['A missile flew too fast, far or long'],
  off_flight: ['A hit too far from where its missile flew', 'm'],
  off_deck: ['Standing on an object that does not carry it there', 'm'],
  not_allowed: ["A placement, time scale, weapon or harm that the server's settings forbid"],
  paused: ['A hit while time stood still. No fault'],
  duplicate: ['The same claim twice, or one missile through too many'],
  friendly_fire: ['A hit on its own side'],
  deploying: ['A hit during deployment'],
  not_owner: ["Somebody else's agent, party or object"],
  not_host: ['Only the host may'],
  no_such_agent: ['An agent that does not exist'],
  no_such_party: ['A party that does not exist'],
  no_such_object: ['An object that does not exist'],
  bad_agent: ['An agent of unknown kind or impossible health'],
  bad_mount: ['Only a man on foot can mount, and only a horse'],
  horse_taken: ['The horse has a rider'],
  taken: ['Somebody else was quicker to a drop or an engine'],
  retreated: ['Reinforcements after a retreat'],
  unit_limit: ["More of a troop than the host's terms allow"],
  wrong_version: ['The game speaks another version of the protocol'],
  wrong_password: ['The password was wrong'],
  not_invited: ['A player from outside lacks the key of the join string'],
  server_error: ['A request failed on the server. Its log has the cause'],
  server_full: ['The server has no room for another player'],
  kicked: ['The admin has removed the player'],
  banned: ['The player is banned'],
  bad_ticket: ['The battle is over, or the seat was not taken in time'],
  malformed: ['Data that makes no sense'],
  oversized: ['A datagram of over 1,200 bytes'],
  forged: ['A datagram that fails authentication'],
  replayed: ['A datagram that was seen before'],
  bad_cookie: ['A handshake that fails authentication'],
  unknown_connection: ['For a connection that has ended. A few are normal'],
  over_quota: ['More traffic than one player may send'],
  handshake_rate: ['Too many handshakes'],
  no_hello: ['A peer agreed keys and said nothing'],
  socket_error: ['The system refused a read or a write'],
  malformed_message: ['Nonsense from a connected game'],
  malformed_movement: ['Nonsense in a movement upload'],
  unexpected_message: ['A message at the wrong time'],
  unknown_message: ['A message from a later version'],
  oversized_message: ['A message above its limit'],
};

/** @param {string} reason */
export const meaning = (reason) => reasons[reason]?.[0] ?? '';

/** Whether honest play never leads to it. @param {string} reason */
export const isFault = (reason) => !['late', 'paused', 'taken'].includes(reason);

/** @param {Record<string, number>} counts by reason */
export const faults = (counts) => Object.entries(counts).reduce((sum, [reason, n]) => sum + (isFault(reason) ? n : 0), 0);

/**
 * The value measured and its limit, or nothing for a rule that has no numbers.
 * @param {{reason: string, value: number, limit: number}} refusal
 */
export function numbers({ reason, value, limit }) {
  const unit = reasons[reason]?.[1];
  const amount = (/** @type {number} */ n) => (unit ? `${decimal(n)} ${unit}` : decimal(n));
  if (!limit) return value ? amount(value) : '';
  if (reason === 'too_often' && !value) return `limit ${decimal(limit)} a second`;
  return `${amount(value)}, ${value < limit ? 'needs' : 'limit'} ${amount(limit)}`;
}
