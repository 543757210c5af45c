// The players of server.js:  node clients.js HOST:PORT WARM_UP_FRAMES ARMY_SIZE...
//
// It prints "ready" once all have joined. Standard input then brings the bots' movement: again and
// again a uint32 seat and that seat's input (see state.js). When it closes, what each seat saw is printed as JSON.
import { crc32 } from "node:zlib";
import { Client } from "@colyseus/sdk";
import { Audit, Traffic } from "./audit.js";
import { Battle, inputHeaderBytes, moveMessage, recordBytes } from "./state.js";

const seatBytes = 4;
// Colyseus puts a protocol code and the message's type before an input.
const envelopeBytes = 2;

const [address, ...numbers] = process.argv.slice(2);
const [warmUpFrames, ...sizes] = numbers.map(Number);
const audit = new Audit(sizes, warmUpFrames);
let measuring = false;

/**
 * Decoding for every player would starve the server of CPU. All get the same patches, so the first
 * decodes them, and each is credited with the updates in those that it got with the same checksum.
 * @type {Map<number, number[]>}
 */
const updatesByChecksum = new Map();

/** @param {number} seat */
async function join(seat) {
  const room = await new Client(`ws://${address}`).joinOrCreate("battle", { agents: sizes[seat] }, Battle);
  await new Promise((resolve) => room.onStateChange.once(resolve));
  room.reconnection.enabled = false;
  room.onLeave((code) => {
    console.error(`player ${seat + 1} was disconnected with code ${code}`);
    process.exit(1);
  });
  const player = { room, down: new Traffic(), up: new Traffic(), checksums: /** @type {Set<number>} */ (new Set()) };
  const decode = room.serializer.patch.bind(room.serializer);
  room.serializer.patch = (/** @type {Uint8Array} */ patch, offset) => {
    const changes = seat === 0 ? decode(patch, offset) : [];
    if (measuring) {
      const checksum = crc32(patch);
      player.down.add(patch.length, false);
      player.checksums.add(checksum);
      if (seat === 0) {
        updatesByChecksum.set(checksum, audit.inspect(room.state));
      }
    }
    return changes;
  };
  return player;
}

/** @type {Awaited<ReturnType<typeof join>>[]} */
const players = [];
for (const seat of sizes.keys()) {
  players.push(await join(seat));
}
console.log(JSON.stringify("ready"));

/**
 * @param {number} seat
 * @param {Buffer} input
 */
function send(seat, input) {
  const frame = input.readUInt32LE(0);
  measuring = frame >= warmUpFrames;
  audit.remember(seat, frame, input);
  players[seat].room.sendBytes(moveMessage, input);
  if (measuring) {
    players[seat].up.add(envelopeBytes + input.length, true);
  }
}

let unread = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  unread = Buffer.concat([unread, chunk]);
  while (unread.length >= seatBytes) {
    const seat = unread.readUInt32LE(0);
    const end = seatBytes + inputHeaderBytes + sizes[seat] * recordBytes;
    if (unread.length < end) {
      break;
    }
    send(seat, unread.subarray(seatBytes, end));
    unread = unread.subarray(end);
  }
}

const seen = players.map(({ down, up, checksums }, seat) => {
  const updates = [...checksums]
    .flatMap((checksum) => updatesByChecksum.get(checksum)?.toSpliced(seat, 1) ?? [])
    .reduce((sum, count) => sum + count, 0);
  return { down, up, updates, ...(seat === 0 && { checked: audit.checked, wrong: audit.wrong }) };
});
process.stdout.write(JSON.stringify(seen), () => process.exit());
