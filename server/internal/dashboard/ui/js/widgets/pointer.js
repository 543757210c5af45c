// Tells a table when its rows must not move, because the user is aiming at something.

export class Pointer {
  #body;
  #isPressed = false;

  /** @param {HTMLElement} body a table's @param {() => void} released is called when the pointer leaves it */
  constructor(body, released) {
    this.#body = body;
    /** Whether the pointer is on the table. Its rows then stay in their places. */
    this.holds = false;
    body.addEventListener('pointerenter', () => { this.holds = true; });
    body.addEventListener('pointerdown', () => { this.#isPressed = true; });
    for (const name of ['pointerup', 'contextmenu']) body.addEventListener(name, () => { this.#isPressed = false; });
    body.addEventListener('pointerleave', ({ pointerType }) => {
      this.holds = this.#isPressed = false;
      // A finger leaves before its click arrives.
      if (pointerType === 'mouse') released();
    });
  }

  /** Whether the table must not change at all: during a click, or while the mouse is on a button of a table further down. */
  get freezes() {
    const aim = matchMedia('(hover: none) and (pointer: coarse)').matches ? null : document.querySelector('td.actions .button:hover');
    return this.#isPressed || (aim !== null && this.#body.compareDocumentPosition(aim) === Node.DOCUMENT_POSITION_FOLLOWING);
  }
}
