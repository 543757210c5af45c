// Where something is on the map, and which way it faces.

/** @typedef {{x: number, y: number, yaw: number}} Pose in metres and radians */

/**
 * Goes the short way round.
 * @param {number} from @param {number} to @param {number} share
 */
export function blendYaw(from, to, share) {
  const turn = to - from;
  return from + (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))) * share;
}

/** @param {Pose} shown which is overwritten @param {Pose} from @param {Pose} to @param {number} share of the way */
export function blend(shown, from, to, share) {
  shown.x = from.x + (to.x - from.x) * share;
  shown.y = from.y + (to.y - from.y) * share;
  shown.yaw = blendYaw(from.yaw, to.yaw, share);
}
