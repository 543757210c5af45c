// A Colyseus server with one kind of room. It logs its address, and stops when standard input closes.
import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Agent, Army, Battle, inputHeaderBytes, moveMessage, readPose, recordBytes, viewOf } from "./state.js";

/** @import { Client } from "@colyseus/core" */
/** @import { AddressInfo } from "node:net" */

const patchesPerS = 30;
// The defaults are a few kilobytes, too small for an army.
const maxMessageBytes = 1 << 20;
Encoder.BUFFER_SIZE = maxMessageBytes;

class BattleRoom extends Room {
  state = new Battle();

  onCreate() {
    this.patchRate = 1000 / patchesPerS;
    this.onMessageBytes(moveMessage, (client, /** @type {Uint8Array} */ bytes) => {
      const { army, agents } = client.userData;
      const input = viewOf(bytes);
      army.frame = input.getUint32(0, true) + 1;
      for (let at = inputHeaderBytes; at < bytes.length; at += recordBytes) {
        readPose(input, at, agents[input.getUint16(at, true)]);
      }
    });
  }

  /**
   * @param {Client} client
   * @param {{agents: number}} options
   */
  onJoin(client, options) {
    const army = new Army();
    // A plain array is quicker to index than the schema's.
    const agents = Array.from({ length: options.agents }, () => new Agent());
    army.agents.push(...agents);
    client.userData = { army, agents };
    this.state.armies.push(army);
  }
}

process.stdin.on("end", () => process.exit()).resume();

const http = createServer();
const transport = new WebSocketTransport({ server: http, maxPayload: maxMessageBytes });
const server = new Server({ transport, greet: false });
server.define("battle", BattleRoom);
await server.listen(0, "127.0.0.1");
const { address, port } = /** @type {AddressInfo} */ (http.address());
console.error(JSON.stringify({ join: `${address}:${port}` }));
