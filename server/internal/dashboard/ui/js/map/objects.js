// A scene's gates, engines and ships, built from its frames.

import { blend } from './pose.js';

/** @import {Frame, FrameObject, Side} from '../types.js' */
/** @import {Pose} from './pose.js' */

export class SceneObject {
  party = 0;
  /** @type {Side} */
  side = '';
  owner = 0;
  worked = false;
  carries = false;
  radiusM = 0;
  health = 0;
  /** 0 if it cannot be hurt. */
  maxHealth = 0;
  gone = false;
  placed = false;
  /** The sums of the stream's differences. */
  sum = { xCm: 0, yCm: 0, zCm: 0, yawTenths: 0 };
  /** @type {Pose} At the frame before. */
  from = { x: 0, y: 0, yaw: 0 };
  /** @type {Pose} At the last frame. */
  to = { x: 0, y: 0, yaw: 0 };
  /** @type {Pose} Between the two. */
  shown = { x: 0, y: 0, yaw: 0 };

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  get destroyed() {
    return this.maxHealth > 0 && this.health === 0;
  }

  /** @param {FrameObject} news */
  change({ party, owner, worked, carries, radius_m: radiusM, health, max_health: maxHealth }) {
    Object.assign(this, { party, owner, worked: Boolean(worked), carries: Boolean(carries), radiusM, health, maxHealth });
  }

  /** @param {number} farthestM beyond which it was put there and did not travel */
  settle(farthestM) {
    const { sum } = this;
    const to = { x: sum.xCm / 100, y: sum.yCm / 100, yaw: sum.yawTenths * Math.PI / 1800 };
    const jumped = !this.placed || Math.hypot(to.x - this.to.x, to.y - this.to.y) > farthestM;
    this.from = jumped ? to : this.to;
    this.to = to;
    this.placed = true;
    if (jumped) blend(this.shown, to, to, 1);
  }
}

/** @param {Map<number, SceneObject>} objects @param {Frame} frame */
export function applyToObjects(objects, frame) {
  for (const news of frame.objects ?? []) {
    const object = objects.get(news.id) ?? new SceneObject(news.id);
    objects.set(news.id, object);
    object.change(news);
  }
  const moves = frame.object_moves ?? [];
  for (let i = 0, id = 0; i < moves.length; i += 5) {
    id += moves[i];
    const sum = objects.get(id)?.sum;
    if (!sum) continue;
    sum.xCm += moves[i + 1];
    sum.yCm += moves[i + 2];
    sum.zCm += moves[i + 3];
    sum.yawTenths += moves[i + 4];
  }
  for (const id of frame.removed_objects ?? []) {
    const object = objects.get(id);
    if (object) object.gone = true;
    objects.delete(id);
  }
}
