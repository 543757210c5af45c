// The state of a scene, built from its frames.

import { isSameName } from '../format.js';
import { applyToObjects } from './objects.js';
import { blend, blendYaw } from './pose.js';

/** @import {Frame, FrameRefusal, Hit, Member, Named, Outcome, Party, Past, Side, Spawn} from '../types.js' */
/** @import {SceneObject} from './objects.js' */
/** @import {Pose} from './pose.js' */

/**
 * @typedef {Agent | SceneObject} Pickable
 * @typedef {{x: number, y: number, side: Side, atS: number}} Fallen
 * @typedef {{kind: string, shield: boolean, attacker: Agent | undefined, victim: Agent, bornMs: number}} Blow
 * @typedef {{refusal: FrameRefusal, agent: Agent, claimed: {x: number, y: number} | undefined, bornMs: number}} Flag
 */

export const blowLifeMs = 450;
export const flagLifeMs = 2500;
const maxFallen = 5000;
const maxBlows = 600;
const maxFlags = 200;

// Beyond what the default rules allow, an agent was put there and did not travel.
const shiftM = 4;
const footMPerS = 10;
const horseMPerS = 30;
const objectMPerS = 20;

export class Agent {
  party = 0;
  /** @type {Side} */
  side = '';
  health = 0;
  /** @type {Agent | undefined} */
  mount;
  /** @type {Agent | undefined} */
  rider;
  /** @type {FrameRefusal | undefined} */
  lastRefusal;
  /** Empty while it is on the field. */
  fate = '';
  speedMPerS = 0;
  placed = false;
  /** The sums of the stream's differences. */
  sum = { xCm: 0, yCm: 0, zCm: 0, yawDeg: 0 };
  /** @type {Pose} At the frame before. */
  from = { x: 0, y: 0, yaw: 0 };
  /** @type {Pose} At the last frame. */
  to = { x: 0, y: 0, yaw: 0 };
  /** @type {Pose} Between the two. */
  shown = { x: 0, y: 0, yaw: 0 };

  /** @param {Spawn} spawn */
  constructor(spawn) {
    this.id = spawn.id;
    this.horse = Boolean(spawn.horse);
    this.hero = Boolean(spawn.hero);
    this.troop = spawn.troop ?? '';
    this.maxHealth = spawn.max_health;
  }
}

export class Field {
  /** @type {Map<number, Agent>} */
  agents = new Map();
  /** @type {Map<number, SceneObject>} */
  objects = new Map();
  /** @type {Map<number, Party>} */
  parties = new Map();
  /** @type {Map<number, Member>} */
  members = new Map();
  /** @type {Map<number, string>} What the server calls namesakes, by client. */
  tags = new Map();
  /** @type {Fallen[]} */
  fallen = [];
  /** @type {Blow[]} */
  blows = [];
  /** @type {Flag[]} */
  flags = [];
  phase = '';
  /** How fast battle time runs; 0 while the players have paused it. */
  timeScale = 1;
  /** @type {Outcome | undefined} */
  outcome;
  fromS = 0;
  toS = 0;
  /** The clock that blows and flags fade by. It stands still in a pause. */
  ageMs = 0;

  /**
   * Starts from the first frame of a stream. Those seen to fall before that moment stay where they lie.
   * @param {Frame} frame
   */
  begin(frame) {
    this.agents = new Map();
    this.objects = new Map();
    this.timeScale = 1;
    this.parties = new Map();
    this.members = new Map();
    this.fallen = this.fallen.filter(({ atS }) => atS <= frame.t);
    this.blows = [];
    this.flags = [];
    this.outcome = undefined;
    this.toS = frame.t;
    this.apply(frame);
    if (frame.past) this.#takePast(frame.past);
  }

  /** @param {Past} past what playing up to this frame would have left */
  #takePast({ fallen, refusals, speeds }) {
    this.fallen = fallen.map(({ at: [xCm, yCm], side }) => ({ x: xCm / 100, y: yCm / 100, side, atS: this.toS }));
    for (const refusal of refusals) this.#noteFlags([refusal], 1000 * (this.toS - refusal.t));
    this.age(0);
    for (let i = 0; i < speeds.length; i += 2) {
      const agent = this.agents.get(speeds[i]);
      if (agent) agent.speedMPerS = speeds[i + 1] / 100;
    }
  }

  /** @param {Frame} frame */
  apply(frame) {
    this.fromS = this.toS;
    this.toS = frame.t;
    const battleTimeS = (this.toS - this.fromS) * Math.max(this.timeScale, frame.time_scale ?? 0);
    this.phase = frame.phase ?? this.phase;
    this.timeScale = frame.time_scale ?? this.timeScale;
    this.outcome = frame.end;
    if (frame.members) this.members = new Map(frame.members.map((member) => [member.client, member]));
    if (frame.parties) this.parties = new Map(frame.parties.map((party) => [party.id, party]));
    for (const spawn of frame.spawned ?? []) this.agents.set(spawn.id, new Agent(spawn));
    for (const { id, party, health, mount } of frame.changed ?? []) {
      const agent = this.agents.get(id);
      if (agent) Object.assign(agent, { party, health, mount: mount === undefined ? undefined : this.agents.get(mount) });
    }
    applyToObjects(this.objects, frame);
    for (const object of this.objects.values()) object.settle(shiftM + battleTimeS * objectMPerS);
    this.#move(frame.moves ?? [], battleTimeS);
    this.#noteBlows(frame.hits ?? []);
    this.#noteFlags(frame.refusals ?? []);
    for (const { id, fate } of frame.removed ?? []) this.#remove(id, fate);
    this.#relate();
  }

  /**
   * Sets the shown pose of every agent and object.
   * @param {number} atS between the last two frames
   */
  interpolate(atS) {
    const share = this.toS > this.fromS ? Math.min(1, Math.max(0, (atS - this.fromS) / (this.toS - this.fromS))) : 1;
    for (const agent of this.agents.values()) {
      const { from, to } = agent.mount ?? agent;
      blend(agent.shown, from, to, share);
      if (agent.mount) agent.shown.yaw = blendYaw(agent.from.yaw, agent.to.yaw, share);
    }
    for (const { shown, from, to } of this.objects.values()) blend(shown, from, to, share);
  }

  /** @param {number} elapsedMs */
  age(elapsedMs) {
    this.ageMs += elapsedMs;
    while (this.blows.length && this.ageMs - this.blows[0].bornMs >= blowLifeMs) this.blows.shift();
    while (this.flags.length && this.ageMs - this.flags[0].bornMs >= flagLifeMs) this.flags.shift();
  }

  /**
   * The nearest agent within reach. A rider comes before his horse.
   * @param {{x: number, y: number}} point @param {number} reachM
   */
  nearest(point, reachM) {
    let found;
    for (const agent of this.agents.values()) {
      const distanceM = Math.hypot(agent.shown.x - point.x, agent.shown.y - point.y);
      if (distanceM < reachM && !agent.rider) [found, reachM] = [agent, distanceM];
    }
    return found;
  }

  /**
   * The smallest object that a point is on, or within reach of its middle.
   * @param {{x: number, y: number}} point @param {number} reachM
   */
  objectAt(point, reachM) {
    return [...this.objects.values()].sort((a, b) => a.radiusM - b.radiusM)
      .find(({ shown, radiusM }) => Math.hypot(shown.x - point.x, shown.y - point.y) < Math.max(radiusM, reachM));
  }

  /**
   * A namesake whose tag is not known goes by its client number.
   * @param {string} name @param {number} client 0 for an NPC lord
   * @returns {Named}
   */
  named(name, client) {
    if (!client) return { name };
    const isShared = [...this.members.values()].some((member) => member.client !== client && isSameName(member.name, name))
      || [...this.parties.values()].some((party) => party.player !== client && isSameName(party.name, name));
    return { name, tag: this.tags.get(client) || (isShared ? String(client) : '') };
  }

  /** @param {number} client */
  memberName(client) {
    const member = this.members.get(client);
    return member && this.named(member.name, client);
  }

  /** @param {Party} party */
  partyName(party) {
    return this.named(party.name || this.members.get(party.player)?.name || `Party ${party.id}`, party.player);
  }

  /** @param {number[]} moves @param {number} elapsedS of battle time */
  #move(moves, elapsedS) {
    for (let i = 0, id = 0; i < moves.length; i += 5) {
      id += moves[i];
      const sum = this.agents.get(id)?.sum;
      if (!sum) continue;
      sum.xCm += moves[i + 1];
      sum.yCm += moves[i + 2];
      sum.zCm += moves[i + 3];
      sum.yawDeg += moves[i + 4];
    }
    const deckMPerS = [...this.objects.values()].some(({ carries }) => carries) ? objectMPerS : 0;
    for (const agent of this.agents.values()) {
      const { from: to, to: from, sum } = agent;
      to.x = sum.xCm / 100;
      to.y = sum.yCm / 100;
      to.yaw = sum.yawDeg * Math.PI / 180;
      agent.from = from;
      agent.to = to;
      const travelM = Math.hypot(to.x - from.x, to.y - from.y);
      const jumped = !agent.placed || travelM > shiftM + elapsedS * (deckMPerS + (agent.horse || agent.mount ? horseMPerS : footMPerS));
      if (jumped) {
        Object.assign(from, to);
        Object.assign(agent.shown, to);
      }
      agent.speedMPerS = jumped || elapsedS <= 0 ? 0 : travelM / elapsedS;
      agent.placed = true;
    }
  }

  /** @param {Hit[]} hits */
  #noteBlows(hits) {
    for (const hit of hits) {
      const victim = this.agents.get(hit.victim);
      if (victim) this.blows.push({ kind: hit.kind, shield: Boolean(hit.shield), attacker: this.agents.get(hit.attacker), victim, bornMs: this.ageMs });
    }
    this.blows.splice(0, this.blows.length - maxBlows);
  }

  /** @param {FrameRefusal[]} refusals */
  #noteFlags(refusals, agoMs = 0) {
    for (const refusal of refusals) {
      const agent = refusal.agent === undefined ? undefined : this.agents.get(refusal.agent);
      // A late claim is nobody's fault.
      if (!agent || refusal.reason === 'late') continue;
      agent.lastRefusal = refusal;
      const claimed = refusal.to && !refusal.observed ? { x: refusal.to[0] / 100, y: refusal.to[1] / 100 } : undefined;
      this.flags.push({ refusal, agent, claimed, bornMs: this.ageMs - agoMs });
    }
    this.flags.splice(0, this.flags.length - maxFlags);
  }

  /** @param {number} id @param {string} fate */
  #remove(id, fate) {
    const agent = this.agents.get(id);
    if (!agent) return;
    this.agents.delete(id);
    agent.fate = fate;
    if (fate !== 'killed' && fate !== 'wounded') return;
    agent.health = 0;
    this.fallen.push({ x: agent.to.x, y: agent.to.y, side: agent.horse ? '' : agent.side, atS: this.toS });
    if (this.fallen.length > maxFallen) this.fallen.shift();
  }

  #relate() {
    for (const agent of this.agents.values()) {
      agent.side = this.parties.get(agent.party)?.side ?? '';
      agent.rider = undefined;
      if (agent.mount?.fate) agent.mount = undefined;
    }
    for (const agent of this.agents.values()) if (agent.mount) agent.mount.rider = agent;
    for (const object of this.objects.values()) object.side = this.parties.get(object.party)?.side ?? '';
  }
}
