// Mouse, touch and keyboard on the map.

/**
 * Coordinates are CSS pixels from the canvas's top left corner.
 * @typedef {object} Controls
 * @property {(rightPx: number, downPx: number) => void} pan
 * @property {(factor: number, xPx?: number, yPx?: number) => void} zoom
 * @property {(xPx: number, yPx: number) => void} tap
 * @property {() => void} fit
 * @property {(step: number) => void} cycle picks the next or the previous agent
 * @property {() => void} unpick
 */

export const zoomStep = 1.5;
export const keyHelp = 'Arrow keys pan, + and − zoom, F fits the battle, N and P pick the next and previous agent or object, Escape lets go of it.';

const tapSlopPx = 6;
const keyPanPx = 60;
const wheelLinePx = 30;

/** @param {HTMLCanvasElement} canvas @param {Controls} controls */
export function listenForGestures(canvas, controls) {
  listenToPointers(canvas, controls);

  canvas.addEventListener('wheel', (event) => {
    // Until the map has been clicked, the wheel scrolls a page that can be scrolled.
    if (!event.ctrlKey && document.activeElement !== canvas && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    const deltaPx = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : wheelLinePx);
    // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
    const exponent = Math.max(-0.5, Math.min(0.5, -deltaPx * (event.ctrlKey ? 0.01 : 0.002)));
    controls.zoom(Math.exp(exponent), event.offsetX, event.offsetY);
  }, { passive: false });

  // One finger scrolls the page up and down. Two are the map's.
  canvas.addEventListener('touchmove', (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });

  /** @type {Record<string, () => void>} */
  const keys = {
    arrowleft: () => controls.pan(keyPanPx, 0),
    arrowright: () => controls.pan(-keyPanPx, 0),
    arrowup: () => controls.pan(0, keyPanPx),
    arrowdown: () => controls.pan(0, -keyPanPx),
    '+': () => controls.zoom(zoomStep),
    '=': () => controls.zoom(zoomStep),
    '-': () => controls.zoom(1 / zoomStep),
    f: controls.fit,
    n: () => controls.cycle(1),
    p: () => controls.cycle(-1),
    escape: controls.unpick,
  };
  canvas.addEventListener('keydown', (event) => {
    const act = keys[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
}

/** @param {HTMLCanvasElement} canvas @param {Controls} controls */
function listenToPointers(canvas, controls) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let tapping = false;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    tapping = pointers.size === 1;
  });
  canvas.addEventListener('pointermove', (event) => {
    const was = pointers.get(event.pointerId);
    const now = { x: event.offsetX, y: event.offsetY };
    if (!was || (tapping && Math.hypot(now.x - was.x, now.y - was.y) < tapSlopPx)) return;
    tapping = false;
    const other = [...pointers.values()].find((pointer) => pointer !== was);
    pointers.set(event.pointerId, now);
    if (!other) {
      controls.pan(now.x - was.x, now.y - was.y);
      return;
    }
    // Each finger moves in an event of its own, so zooming about the other one also pans.
    const [beforePx, afterPx] = [was, now].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
    controls.zoom(afterPx / beforePx, other.x, other.y);
  });
  canvas.addEventListener('pointerup', (event) => {
    if (pointers.delete(event.pointerId) && tapping) controls.tap(event.offsetX, event.offsetY);
  });
  canvas.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
}
