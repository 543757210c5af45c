// Counts and checks what the players get.
import { inputHeaderBytes, readPose, recordBytes, viewOf } from "./state.js";

/** @import { BattleState, Pose } from "./state.js" */

// Loopback has segments of 64 KB, so traffic is counted as Ethernet would carry it, with TCP timestamps.
const segmentPayloadBytes = 1448;
const ipAndTCPHeaderBytes = 52;
const checkEveryAgents = 31;
// An update that is later than this does not count.
const keptFrames = 64;

export class Traffic {
  bytes = 0;
  packets = 0;

  /**
   * @param {number} payloadBytes of one WebSocket message
   * @param {boolean} masked as those from clients are
   */
  add(payloadBytes, masked) {
    const lengthBytes = payloadBytes < 126 ? 0 : payloadBytes < 1 << 16 ? 2 : 8;
    const streamBytes = 2 + lengthBytes + (masked ? 4 : 0) + payloadBytes;
    const segments = Math.ceil(streamBytes / segmentPayloadBytes);
    this.bytes += streamBytes + segments * ipAndTCPHeaderBytes;
    this.packets += segments;
  }
}

/** Holds one player's decoded state against the inputs that were sent. */
export class Audit {
  checked = 0;
  wrong = 0;
  #warmUpFrames;
  #armies;

  /**
   * @param {number[]} sizes of the armies
   * @param {number} warmUpFrames
   */
  constructor(sizes, warmUpFrames) {
    this.#warmUpFrames = warmUpFrames;
    this.#armies = sizes.map((size) => ({ size, shownFrame: -1, inputs: /** @type {Map<number, DataView>} */ (new Map()) }));
  }

  /**
   * @param {number} seat
   * @param {number} frame
   * @param {Uint8Array} input
   */
  remember(seat, frame, input) {
    const { inputs } = this.#armies[seat];
    inputs.set(frame, viewOf(input));
    inputs.delete(frame - keptFrames);
  }

  /**
   * Returns how many updates of each army the latest patch brought. An input that the next one
   * overwrote before any patch went out is never counted.
   * @param {BattleState} state
   */
  inspect(state) {
    return this.#armies.map((army, seat) => {
      const frame = (state.armies[seat]?.frame ?? 0) - 1;
      const input = army.inputs.get(frame);
      if (!input || frame === army.shownFrame || frame < this.#warmUpFrames) {
        return 0;
      }
      army.shownFrame = frame;
      for (let index = frame % Math.min(checkEveryAgents, army.size); index < army.size; index += checkEveryAgents) {
        this.#check(state.armies[seat].agents[index], input, index);
      }
      return army.size;
    });
  }

  /**
   * @param {Pose | undefined} shown
   * @param {DataView} input
   * @param {number} index
   */
  #check(shown, input, index) {
    /** @type {Partial<Pose>} */
    const sent = {};
    readPose(input, inputHeaderBytes + index * recordBytes, sent);
    this.checked++;
    if (Object.entries(sent).some(([field, value]) => shown?.[/** @type {keyof Pose} */ (field)] !== value)) {
      this.wrong++;
    }
  }
}
