// Draws objects, each as long as its diameter. What carries men is a hull, and anything else a block.

import { blockOutline, colours, hullOutline, sideColours } from './shapes.js';

/** @import {Camera} from './camera.js' */
/** @import {Field} from './field.js' */
/** @import {SceneObject} from './objects.js' */

const minRadiusPx = 5;
const labelsFromPx = 10;

/** @param {SceneObject} object @param {Camera} camera */
export const objectRadiusPx = (object, camera) => Math.max(minRadiusPx, object.radiusM * camera.pxPerM);

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Field} field */
export function paintObjects(context, camera, field) {
  const largestFirst = [...field.objects.values()].sort((a, b) => b.radiusM - a.radiusM);
  for (const object of largestFirst) {
    const radiusPx = objectRadiusPx(object, camera);
    const [x, y] = [camera.screenX(object.shown.x), camera.screenY(object.shown.y)];
    if (x < -radiusPx || y < -radiusPx || x > camera.widthPx + radiusPx || y > camera.heightPx + radiusPx) continue;
    context.save();
    context.translate(x, y);
    const heightPx = paintBody(context, object, radiusPx);
    if (object.health < object.maxHealth) paintHealth(context, object.health / object.maxHealth, radiusPx, -heightPx - 7);
    const worker = object.worked && radiusPx >= labelsFromPx && field.memberName(object.owner);
    if (worker) paintName(context, worker.tag ? `${worker.name} #${worker.tag}` : worker.name, heightPx + 14);
    context.restore();
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {SceneObject} object @param {number} radiusPx
 * @returns {number} how far the body reaches up or down the screen
 */
function paintBody(context, object, radiusPx) {
  const outline = object.carries ? hullOutline : blockOutline;
  const [cos, sin] = [Math.cos(object.shown.yaw) * radiusPx, Math.sin(object.shown.yaw) * radiusPx];
  let heightPx = 0;
  context.beginPath();
  for (let i = 0; i < outline.length; i += 2) {
    const y = -outline[i] * sin - outline[i + 1] * cos;
    context.lineTo(outline[i] * cos - outline[i + 1] * sin, y);
    heightPx = Math.max(heightPx, Math.abs(y));
  }
  context.closePath();
  context.fillStyle = colours.object;
  if (!object.destroyed) context.fill();
  context.setLineDash(object.destroyed ? [3, 3] : []);
  context.strokeStyle = sideColours[object.side].object;
  context.lineWidth = object.worked ? 3 : 1.5;
  context.stroke();
  return heightPx;
}

/** @param {CanvasRenderingContext2D} context @param {number} share @param {number} radiusPx @param {number} yPx */
function paintHealth(context, share, radiusPx, yPx) {
  const widthPx = Math.min(2 * radiusPx, 60);
  context.fillStyle = colours.healthLost;
  context.fillRect(-widthPx / 2, yPx, widthPx, 3);
  context.fillStyle = colours.heal;
  context.fillRect(-widthPx / 2, yPx, widthPx * share, 3);
}

/** @param {CanvasRenderingContext2D} context @param {string} name @param {number} yPx */
function paintName(context, name, yPx) {
  context.fillStyle = colours.shield;
  context.font = '11px system-ui, sans-serif';
  context.textAlign = 'center';
  context.fillText(name, 0, yPx, 120);
}
