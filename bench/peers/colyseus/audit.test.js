import assert from "node:assert/strict";
import { test } from "node:test";
import { Audit, Traffic } from "./audit.js";
import { Agent, Army, Battle, inputHeaderBytes, readPose, recordBytes, viewOf } from "./state.js";

/** Returns an audit that was sent frame 5 of one agent, and a state that shows it. */
function afterOneFrame() {
  const input = new Uint8Array(inputHeaderBytes + recordBytes);
  viewOf(input).setFloat32(inputHeaderBytes + 4, 12.5, true);
  const [audit, state, army, agent] = [new Audit([1], 0), new Battle(), new Army(), new Agent()];
  audit.remember(0, 5, input);
  readPose(viewOf(input), inputHeaderBytes, agent);
  army.frame = 6;
  army.agents.push(agent);
  state.armies.push(army);
  return { audit, state, agent };
}

test("a frame counts once", () => {
  const { audit, state } = afterOneFrame();
  assert.deepEqual([audit.inspect(state), audit.inspect(state), audit.checked, audit.wrong], [[1], [0], 1, 0]);
});

test("a wrong position is caught", () => {
  const { audit, state, agent } = afterOneFrame();
  agent.x++;
  audit.inspect(state);
  assert.equal(audit.wrong, 1);
});

test("traffic is counted in Ethernet segments", () => {
  const traffic = new Traffic();
  traffic.add(1445, false);
  assert.deepEqual({ ...traffic }, { bytes: 1445 + 4 + 2 * 52, packets: 2 });
});
