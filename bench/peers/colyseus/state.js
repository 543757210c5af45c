// The room's state, and the binary input that fills it.
import { schema } from "@colyseus/schema";

// Angles and inputs are whole steps, as coarse as battlesync's, so that Colyseus pays for no finer ones.
const yawStepsPerRad = 512 / (2 * Math.PI);
const angleStepsPerRad = 256 / (2 * Math.PI);
const inputSteps = 16;

export const Agent = schema({
  x: "float32",
  y: "float32",
  z: "float32",
  yaw: "int16",
  pitch: "int8",
  moveYaw: "uint8",
  inputX: "int8",
  inputY: "int8",
  flags: "uint16",
});

/** An army's frame is the number of the input that it shows, counted from 1. */
export const Army = schema({ frame: "uint32", agents: [Agent] });

export const Battle = schema({ armies: [Army] });

/** @typedef {InstanceType<typeof Battle>} BattleState */
/** @typedef {Record<"x" | "y" | "z" | "yaw" | "pitch" | "moveYaw" | "inputX" | "inputY" | "flags", number>} Pose */

// An input is a uint32 frame and then a record for each agent: a uint16 index, uint16 flags
// and eight float32 values. All are little-endian.
export const moveMessage = 0;
export const inputHeaderBytes = 4;
export const recordBytes = 36;

/** @param {Uint8Array} bytes */
export function viewOf(bytes) {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/**
 * @param {DataView} input
 * @param {number} at the record's offset
 * @param {Partial<Pose>} into
 */
export function readPose(input, at, into) {
  into.flags = input.getUint16(at + 2, true);
  into.x = input.getFloat32(at + 4, true);
  into.y = input.getFloat32(at + 8, true);
  into.z = input.getFloat32(at + 12, true);
  into.yaw = Math.round(input.getFloat32(at + 16, true) * yawStepsPerRad);
  into.pitch = Math.round(input.getFloat32(at + 20, true) * angleStepsPerRad);
  into.moveYaw = Math.round(input.getFloat32(at + 24, true) * angleStepsPerRad) & 0xff;
  into.inputX = Math.round(input.getFloat32(at + 28, true) * inputSteps);
  into.inputY = Math.round(input.getFloat32(at + 32, true) * inputSteps);
}
