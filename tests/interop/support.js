import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import mavlink from "node-mavlink";

const { minimal, standard, common, ardupilotmega } = mavlink;

export const build =
  process.env.FLOTILLA_BUILD ??
  path.join(path.dirname(fileURLToPath(import.meta.url)), "../../build/release");

/** The day that the autopilots' GPS gives. */
export const GPS_DAY_MS = Date.UTC(2031, 4, 6);

/** node-mavlink's message classes, by id. */
export const registry = {
  ...minimal.REGISTRY,
  ...standard.REGISTRY,
  ...common.REGISTRY,
  ...ardupilotmega.REGISTRY,
};

/** node-mavlink's message classes, by MAVLink's own names. */
export const messages = Object.fromEntries(Object.values(registry).map((c) => [c.MSG_NAME, c]));

/** A stream that takes bytes, and calls `receive(message, header, frame)` for each valid frame. */
export function decoder(receive) {
  const splitter = new mavlink.MavLinkPacketSplitter();
  splitter
    .pipe(new mavlink.MavLinkPacketParser())
    .on("data", ({ header, payload, protocol, buffer }) => {
      receive(protocol.data(payload, registry[header.msgid]), header, buffer);
    });
  return splitter;
}

/** Waits for a condition, which may be asynchronous. The limit only catches hangs. */
export async function until(what, condition, periodMs = 50) {
  const deadline = Date.now() + 240_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`timed out waiting until ${what}`);
    await sleep(periodMs);
  }
}
