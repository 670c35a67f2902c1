// Every message that Flotilla knows goes from node-mavlink through our codec and back.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import mavlink from "node-mavlink";
import { build, decoder, registry, until } from "./support.js";

const { MavLinkProtocolV1, MavLinkProtocolV2, MavLinkPacketSignature, x25crc } = mavlink;
const [SYSTEM, COMPONENT] = [7, 42];
const MESSAGES_IN_USE = 19;

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (count) => Math.floor(random() * count);

function randomValue({ type, size, length }) {
  if (type === "float") return Math.fround((random() - 0.5) * 1e4);
  if (type === "char[]") {
    return Array.from({ length: 1 + below(length) }, () => "ABC_xyz019"[below(10)]).join("");
  }
  if (size === 8) return BigInt(below(2 ** 53));
  return below(256 ** size) - (type.startsWith("int") ? 256 ** size / 2 : 0);
}

/** Random up to the byte `end`, and zero from there on. */
function randomMessage(Message, end = Infinity) {
  const message = new Message();
  for (const field of Message.FIELDS) {
    if (field.offset < end) message[field.name] = randomValue(field);
    else if (field.length === 0) message[field.name] = field.type.endsWith("int64_t") ? 0n : 0;
  }
  return message;
}

function echo(frames) {
  const program = path.join(build, "tests/bin/mavlink_echo");
  const lines = execFileSync(program, { input: Buffer.concat(frames), encoding: "utf8" });
  return lines.split("\n").filter(Boolean).map(JSON.parse);
}

const version2 = (message) => new MavLinkProtocolV2(SYSTEM, COMPONENT).serialize(message, 9);
const baseBytes = ({ FIELDS, PAYLOAD_LENGTH }) =>
  FIELDS.find((field) => field.extension)?.offset ?? PAYLOAD_LENGTH;

/** node-mavlink sends extensions even in MAVLink 1, where the standard has none. */
function version1(message) {
  const length = baseBytes(message.constructor);
  const whole = new MavLinkProtocolV1(SYSTEM, COMPONENT).serialize(message, 9);
  const frame = whole.subarray(0, 6 + length + 2);
  frame[1] = length;
  frame.writeUInt16LE(x25crc(frame, 1, 2, message.constructor.MAGIC_NUMBER), 6 + length);
  return frame;
}

function signed(message) {
  const protocol = new MavLinkProtocolV2(SYSTEM, COMPONENT, MavLinkProtocolV2.IFLAG_SIGNED);
  return protocol.sign(protocol.serialize(message, 9), 1, MavLinkPacketSignature.key("lake"));
}

// Whatever our decoder picks out of one of each message that exists is what Flotilla uses.
const oneOfEach = Object.values(registry).map((Message) => version2(randomMessage(Message, 0)));
const inUse = echo(oneOfEach).map(({ id }) => registry[id]);

async function expectRoundTrip(sent, serialize) {
  const echoed = echo(sent.map(serialize));
  assert.equal(echoed.length, sent.length);
  const returned = [];
  const stream = decoder((message, header) => returned.push({ message, header }));
  for (const { frame } of echoed) stream.write(Buffer.from(frame, "hex"));
  assert.equal(stream.invalidPackages, 0);
  await until("node-mavlink has read our frames", () => returned.length === sent.length);

  sent.forEach((original, i) => {
    const { MSG_NAME, FIELDS } = original.constructor;
    const names = echoed[i].names.split(", ");
    const { message, header } = returned[i];
    assert.deepEqual([header.sysid, header.compid, header.seq], [SYSTEM, COMPONENT, 9]);
    const kept = FIELDS.filter((field) => !field.extension || names.includes(field.source));
    assert.equal(kept.length, names.length, MSG_NAME);
    for (const { name, source } of kept) {
      const ours = echoed[i].values[names.indexOf(source)];
      assert.equal(String(ours), String(original[name]), `${MSG_NAME}.${source} as we read it`);
      assert.equal(String(message[name]), String(original[name]), `${MSG_NAME}.${source}`);
    }
    // With no extension left out, even the truncation is the same.
    const theirs = version2(original);
    if (kept.length === FIELDS.length && theirs[1] > 0) {
      assert.equal(echoed[i].frame, theirs.toString("hex"));
    }
  });
}

const twentyOfEach = (classes, end = () => Infinity) =>
  classes.flatMap((Message) =>
    Array.from({ length: 20 }, () => randomMessage(Message, end(Message))),
  );

test("the messages in use are found among all that exist", () => {
  assert.equal(inUse.length, MESSAGES_IN_USE);
});

test("MAVLink 2", () => expectRoundTrip(twentyOfEach(inUse), version2));

test("signed MAVLink 2", () => expectRoundTrip(twentyOfEach(inUse), signed));

test("MAVLink 1", () => {
  const oneByteIds = inUse.filter((Message) => Message.MSG_ID < 256);
  return expectRoundTrip(twentyOfEach(oneByteIds, baseBytes), version1);
});

test("payloads truncated at every field", () => {
  const sent = inUse.flatMap((Message) =>
    Message.FIELDS.map((field) => randomMessage(Message, field.offset)),
  );
  assert.ok(sent.every((message) => version2(message)[1] < message.constructor.PAYLOAD_LENGTH));
  return expectRoundTrip(sent, version2);
});
