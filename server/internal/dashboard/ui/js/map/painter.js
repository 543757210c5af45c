// Draws a field. Whatever has one colour is drawn together.

import { blowLifeMs, flagLifeMs } from './field.js';
import { objectRadiusPx, paintObjects } from './objectpainter.js';
import { SceneObject } from './objects.js';
import { colours, horseOutline, manOutlines, sideColours } from './shapes.js';

/** @import {Side} from '../types.js' */
/** @import {Camera} from './camera.js' */
/** @import {Agent, Blow, Field, Pickable} from './field.js' */
/** @import {Pose} from './pose.js' */

/** @type {Side[]} */
const sides = ['', 'defenders', 'attackers'];
const bodyRadiusM = 0.4;
// From afar men are drawn larger than life, the more so the fewer they are.
const minRadiusPx = 2.1;
const sparseRadiusPx = 3;
const crowdAgents = 2000;
const healthBarsFromPx = 5;
// One path for a whole army takes nearly twice as long to rasterise, and one for each man twice as long to record.
const outlinesPerPath = 8;
const fadeSteps = 3;
const streakRadii = 14;

export class Painter {
  #context;
  #camera;
  #radiusPx = minRadiusPx;

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    const context = canvas.getContext('2d', { alpha: false });
    if (!context) throw new Error('the browser has no 2D canvas');
    this.#context = context;
    this.#camera = camera;
  }

  /** @param {Field} field @param {Pickable | undefined} picked */
  paint(field, picked) {
    const { canvas } = this.#context;
    const { widthPx, heightPx, pxPerM } = this.#camera;
    if (!widthPx || !heightPx) return;
    const [width, height] = [Math.round(widthPx * devicePixelRatio), Math.round(heightPx * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#context.setTransform(width / widthPx, 0, 0, height / heightPx, 0, 0);
    const sparseness = Math.max(0, 1 - field.agents.size / crowdAgents);
    this.#radiusPx = Math.max(minRadiusPx + (sparseRadiusPx - minRadiusPx) * sparseness, bodyRadiusM * pxPerM);

    const visible = [...field.agents.values()].filter(({ shown }) => this.#sees(shown));
    this.#ground();
    this.#fallen(field);
    paintObjects(this.#context, this.#camera, field);
    this.#agents(visible);
    if (this.#radiusPx >= healthBarsFromPx) this.#healthBars(visible);
    this.#blows(field);
    this.#flags(field);
    if (picked) this.#stroke(colours.hero, 2, () => this.#brackets(picked));
  }

  /** @param {{x: number, y: number}} point */
  #sees({ x, y }) {
    const camera = this.#camera;
    const marginPx = 3 * this.#radiusPx;
    return Math.abs(x - camera.x) * camera.pxPerM < camera.widthPx / 2 + marginPx
      && Math.abs(y - camera.y) * camera.pxPerM < camera.heightPx / 2 + marginPx;
  }

  #ground() {
    const context = this.#context;
    const camera = this.#camera;
    context.fillStyle = colours.ground;
    context.fillRect(0, 0, camera.widthPx, camera.heightPx);
    const gridM = camera.gridM();
    const stepPx = gridM * camera.pxPerM;
    const corner = camera.pointAt(0, 0);
    context.fillStyle = colours.grid;
    for (let x = camera.screenX(Math.ceil(corner.x / gridM) * gridM); x < camera.widthPx; x += stepPx) context.fillRect(x, 0, 1, camera.heightPx);
    for (let y = camera.screenY(Math.floor(corner.y / gridM) * gridM); y < camera.heightPx; y += stepPx) context.fillRect(0, y, camera.widthPx, 1);
  }

  /** @param {Field} field */
  #fallen(field) {
    for (const side of sides) {
      this.#stroke(sideColours[side].fallen, 1, () => {
        for (const body of field.fallen) if (body.side === side && this.#sees(body)) this.#cross(body, 0.8 * this.#radiusPx);
      });
    }
  }

  /** @param {Agent[]} visible */
  #agents(visible) {
    for (const side of sides) {
      this.#outlines(sideColours[side].horse, horseOutline, visible.filter((agent) => agent.horse && (agent.rider?.side ?? '') === side));
    }
    for (const side of sides) {
      const { byHealth } = sideColours[side];
      /** @type {Agent[][]} */
      const batches = byHealth.map(() => []);
      for (const agent of visible) {
        if (agent.horse || agent.side !== side) continue;
        batches[Math.min(batches.length - 1, Math.floor(batches.length * agent.health / agent.maxHealth))]?.push(agent);
      }
      batches.forEach((batch, i) => this.#outlines(byHealth[i], manOutlines[side], batch));
    }
    this.#stroke(colours.hero, 1, () => {
      for (const agent of visible) if (agent.hero) this.#ring(agent.shown, 1.6 * this.#radiusPx + 1.5);
    });
  }

  /** @param {string} colour @param {number[]} outline @param {Agent[]} agents */
  #outlines(colour, outline, agents) {
    const context = this.#context;
    context.fillStyle = colour;
    for (let first = 0; first < agents.length; first += outlinesPerPath) {
      context.beginPath();
      for (const { shown } of agents.slice(first, first + outlinesPerPath)) this.#outline(outline, shown);
      context.fill();
    }
  }

  /** @param {number[]} outline @param {Pose} shown */
  #outline(outline, shown) {
    const context = this.#context;
    const x = this.#camera.screenX(shown.x);
    const y = this.#camera.screenY(shown.y);
    const cos = Math.cos(shown.yaw) * this.#radiusPx;
    const sin = Math.sin(shown.yaw) * this.#radiusPx;
    context.moveTo(x + outline[0] * cos - outline[1] * sin, y - outline[0] * sin - outline[1] * cos);
    for (let i = 2; i < outline.length; i += 2) {
      context.lineTo(x + outline[i] * cos - outline[i + 1] * sin, y - outline[i] * sin - outline[i + 1] * cos);
    }
  }

  /** @param {Agent[]} visible */
  #healthBars(visible) {
    const hurt = visible.filter((agent) => agent.health < agent.maxHealth);
    const radiusPx = this.#radiusPx;
    for (const colour of [colours.healthLost, colours.heal]) {
      this.#context.fillStyle = colour;
      for (const { shown, health, maxHealth, horse } of hurt) {
        const share = colour === colours.heal ? health / maxHealth : 1;
        const abovePx = horse ? -1.5 * radiusPx : 1.5 * radiusPx + 2;
        this.#context.fillRect(this.#camera.screenX(shown.x) - radiusPx, this.#camera.screenY(shown.y) - abovePx, 2 * radiusPx * share, 2);
      }
    }
  }

  /** @param {Field} field */
  #blows(field) {
    const progress = (/** @type {Blow} */ blow) => (field.ageMs - blow.bornMs) / blowLifeMs;
    const colourOf = (/** @type {Blow} */ { kind, shield }) =>
      (shield ? colours.shield : kind === 'heal' ? colours.heal : kind === 'missile' || kind === 'area' ? colours.missile : colours.melee);
    for (let step = 0; step < fadeSteps; step++) {
      const blows = field.blows.filter((blow) => Math.floor(progress(blow) * fadeSteps) === step);
      this.#context.globalAlpha = 0.9 * (1 - step / fadeSteps);
      for (const colour of new Set(blows.map(colourOf))) {
        this.#stroke(colour, 1, () => {
          for (const blow of blows) if (colourOf(blow) === colour) this.#blow(blow, progress(blow));
        });
      }
    }
    this.#context.globalAlpha = 1;
  }

  /**
   * A missile is a streak from its archer's direction that shrinks into its victim. Anything else is a spark.
   * @param {Blow} blow @param {number} progress from 0 to 1
   */
  #blow({ kind, attacker, victim: { shown: end } }, progress) {
    if (attacker && (kind === 'missile' || kind === 'area')) {
      const [dx, dy] = [attacker.shown.x - end.x, attacker.shown.y - end.y];
      const share = (1 - progress) * Math.min(1, streakRadii * this.#radiusPx / this.#camera.pxPerM / Math.hypot(dx, dy));
      this.#line({ x: end.x + dx * share, y: end.y + dy * share }, end);
      return;
    }
    const [x, y] = [this.#camera.screenX(end.x), this.#camera.screenY(end.y)];
    const innerPx = this.#radiusPx * (0.4 + progress);
    const outerPx = innerPx + 0.4 * this.#radiusPx + 2;
    for (let angle = 0.5; angle < 2 * Math.PI; angle += Math.PI / 3) {
      this.#context.moveTo(x + innerPx * Math.cos(angle), y + innerPx * Math.sin(angle));
      this.#context.lineTo(x + outerPx * Math.cos(angle), y + outerPx * Math.sin(angle));
    }
  }

  /** @param {Field} field */
  #flags(field) {
    for (const { agent, claimed, bornMs } of field.flags) {
      this.#context.globalAlpha = Math.min(1, 2 * (1 - (field.ageMs - bornMs) / flagLifeMs));
      this.#stroke(colours.refusal, 1.5, () => {
        this.#ring(agent.shown, 1.6 * this.#radiusPx + 5);
        if (claimed) this.#cross(claimed, 4);
      });
      if (!claimed) continue;
      this.#context.setLineDash([5, 4]);
      this.#stroke(colours.refusal, 1.5, () => this.#line(agent.shown, this.#withinSight(agent.shown, claimed)));
      this.#context.setLineDash([]);
    }
    this.#context.globalAlpha = 1;
  }

  /**
   * Cuts a line short, since every dash of a claim kilometres away would cost time.
   * @param {{x: number, y: number}} from @param {{x: number, y: number}} to
   */
  #withinSight(from, to) {
    const camera = this.#camera;
    const sightM = Math.hypot(from.x - camera.x, from.y - camera.y) + (camera.widthPx + camera.heightPx) / camera.pxPerM;
    const share = Math.min(1, sightM / Math.hypot(to.x - from.x, to.y - from.y));
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  }

  /** @param {string} colour @param {number} widthPx @param {() => void} trace */
  #stroke(colour, widthPx, trace) {
    const context = this.#context;
    context.strokeStyle = colour;
    context.lineWidth = widthPx;
    context.beginPath();
    trace();
    context.stroke();
  }

  /** @param {{x: number, y: number}} from @param {{x: number, y: number}} to */
  #line(from, to) {
    this.#context.moveTo(this.#camera.screenX(from.x), this.#camera.screenY(from.y));
    this.#context.lineTo(this.#camera.screenX(to.x), this.#camera.screenY(to.y));
  }

  /** @param {{x: number, y: number}} at @param {number} radiusPx */
  #ring(at, radiusPx) {
    const [x, y] = [this.#camera.screenX(at.x), this.#camera.screenY(at.y)];
    this.#context.moveTo(x + radiusPx, y);
    this.#context.arc(x, y, radiusPx, 0, 2 * Math.PI);
  }

  /** @param {{x: number, y: number}} at @param {number} armPx */
  #cross(at, armPx) {
    const x = this.#camera.screenX(at.x);
    const y = this.#camera.screenY(at.y);
    this.#context.moveTo(x - armPx, y - armPx);
    this.#context.lineTo(x + armPx, y + armPx);
    this.#context.moveTo(x - armPx, y + armPx);
    this.#context.lineTo(x + armPx, y - armPx);
  }

  /** @param {Pickable} picked */
  #brackets(picked) {
    const [x, y] = [this.#camera.screenX(picked.shown.x), this.#camera.screenY(picked.shown.y)];
    const reachPx = 7 + (picked instanceof SceneObject ? objectRadiusPx(picked, this.#camera) : 1.8 * this.#radiusPx);
    for (const dx of [-reachPx, reachPx]) {
      for (const dy of [-reachPx, reachPx]) {
        this.#context.moveTo(x + dx / 2, y + dy);
        this.#context.lineTo(x + dx, y + dy);
        this.#context.lineTo(x + dx, y + dy / 2);
      }
    }
  }
}
