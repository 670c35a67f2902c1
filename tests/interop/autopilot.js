// A stand-in for ArduPilot Rover on a boat, as far as its source and its wiki describe GUIDED.
// The hull has no inertia and turns at once.
import mavlink from "node-mavlink";
import { between, distance, toDegrees, toMetres, water } from "./lake.js";
import { decoder, messages, registry } from "./support.js";

export const [MANUAL, HOLD, GUIDED] = [0, 4, 15];
const [ACCEPTED, DENIED, UNSUPPORTED] = [0, 2, 3];
const [REPOSITION, SET_MESSAGE_INTERVAL] = [192, 511];
const VELOCITY_AND_YAW_RATE = 0x05e7;
const TICK_S = 0.04;

const now = () => performance.now() / 1000;

export class Autopilot {
  position;
  mode = GUIDED;
  armed = true;
  hasGps = true;
  batteryPercent = 100;
  /** Decides whether a message, in either direction, is lost on the line. */
  loses = () => false;
  parameters = {
    FS_GCS_ENABLE: 1,
    FS_GCS_TIMEOUT: 5,
    FS_TIMEOUT: 1.5,
    FS_ACTION: 2,
    SYSID_MYGCS: 191,
    WP_RADIUS: 2,
  };

  goal = null;
  /** Each accepted goal, with the place from which the boat set out for it. */
  legs = [];
  /** Messages that could have armed the boat or changed its mode, or that were not understood. */
  trespasses = [];
  failsafes = 0;

  #protocol;
  #write;
  #timer;
  #sequence = 0;
  #speed = 2;
  #velocity = [0, 0];
  #bootedAt;
  #movedAt = now();
  #stationHeardAt;
  #streams;

  /** `line` has `write(bytes)`, and calls its `receive(bytes)`. */
  constructor(line, position, { version = 2, upSeconds = 100 } = {}) {
    this.position = position;
    this.#protocol = new mavlink[`MavLinkProtocolV${version}`](1, 1);
    this.#write = (bytes) => line.write(bytes);
    const stream = decoder((message, header) => this.#receive(message, header));
    line.receive = (bytes) => stream.write(bytes);
    this.#boot(now() - upSeconds);
    this.#timer = setInterval(() => this.#tick(), TICK_S * 1000);
  }

  close() {
    clearInterval(this.#timer);
  }

  get isUnderWay() {
    return this.goal !== null && distance(this.position, this.goal) > 20;
  }

  /** As from the pilot's switch. Entering a mode drops the goal. */
  select(mode) {
    this.mode = mode;
    this.goal = null;
  }

  /** It comes back disarmed, with no streams, and counting its battery down from full again. */
  reboot() {
    this.#boot(now() + 1);
    this.select(MANUAL);
    this.armed = false;
    this.batteryPercent = 100;
  }

  #boot(at) {
    this.#bootedAt = at;
    this.#stationHeardAt = Infinity; // The failsafe waits to have heard a station once.
    const unasked = { HEARTBEAT: 1, NAMED_VALUE_FLOAT: 0.2, ATTITUDE: 0.5 };
    this.#streams = new Map(Object.entries(unasked).map(([name, period]) => [name, { period }]));
  }

  #send(name, fields) {
    if (this.loses(name)) return;
    const message = Object.assign(new messages[name](), fields);
    this.#write(this.#protocol.serialize(message, this.#sequence++ % 256));
  }

  #tick() {
    this.#move();
    if (now() < this.#bootedAt) return;
    const { FS_GCS_ENABLE, FS_GCS_TIMEOUT, FS_TIMEOUT } = this.parameters;
    if (FS_GCS_ENABLE && now() > this.#stationHeardAt + FS_GCS_TIMEOUT + FS_TIMEOUT) {
      this.#stationHeardAt = Infinity;
      this.failsafes++;
      this.select(HOLD);
    }
    for (const [name, stream] of this.#streams) {
      if (now() < stream.sentAt + stream.period - TICK_S / 2) continue;
      stream.sentAt = now();
      const fields = this.#report(name);
      if (fields) this.#send(name, fields);
    }
  }

  #move() {
    // A late tick must not carry the boat further than its reports can account for.
    const seconds = Math.min(now() - this.#movedAt, 2 * TICK_S);
    this.#movedAt = now();
    const from = this.position;
    const left = this.goal && this.armed ? distance(from, this.goal) : 0;
    if (left > 0)
      this.position = between(from, this.goal, Math.min(1, (this.#speed * seconds) / left));
    this.#velocity = this.position.map((to, i) => (to - from[i]) / Math.max(seconds, 1e-6));
  }

  #report(name) {
    const timeBootMs = Math.round((now() - this.#bootedAt) * 1000);
    const [lon, lat] = toDegrees(this.position).map((degrees) => Math.round(degrees * 1e7));
    const [vy, vx] = this.#velocity.map((mps) => Math.round(mps * 100));
    const baseMode = this.armed ? 129 : 1;
    return {
      HEARTBEAT: { type: 11, autopilot: 3, customMode: this.mode, baseMode, mavlinkVersion: 3 },
      ATTITUDE: { timeBootMs, roll: Math.random() },
      GLOBAL_POSITION_INT: { timeBootMs, lat, lon, vx, vy, hdg: 9000 },
      GPS_RAW_INT: { lat, lon, eph: 90, fixType: this.hasGps ? 3 : 1, satellitesVisible: 14 },
      EKF_STATUS_REPORT: { flags: 0x33f },
      SYS_STATUS: { voltageBattery: 16_000, batteryRemaining: this.batteryPercent },
      SYSTEM_TIME: { timeBootMs, timeUnixUsec: BigInt(Date.UTC(2031, 4, 6) + timeBootMs) * 1000n },
      NAMED_VALUE_FLOAT: { timeBootMs, name: "TURB", value: water(this.position).turbidity },
    }[name];
  }

  #receive(message, { sysid, compid }) {
    const name = message.constructor.MSG_NAME;
    if (now() < this.#bootedAt || this.loses(name) || (message.targetSystem ?? 1) !== 1) return;
    if (name === "HEARTBEAT") {
      const { SYSID_MYGCS, MAV_GCS_SYSID } = this.parameters;
      if (sysid === (MAV_GCS_SYSID ?? SYSID_MYGCS)) this.#stationHeardAt = now();
    } else if (name === "PARAM_REQUEST_READ") {
      const { paramId } = message;
      const paramValue = this.parameters[paramId];
      if (paramValue !== undefined) this.#send("PARAM_VALUE", { paramId, paramValue });
    } else if (name === "COMMAND_LONG" || name === "COMMAND_INT") {
      const answer = { command: message.command, targetSystem: sysid, targetComponent: compid };
      this.#send("COMMAND_ACK", { ...answer, result: this.#obey(message) });
    } else if (name === "SET_POSITION_TARGET_GLOBAL_INT" && this.#isStop(message)) {
      if (this.mode === GUIDED) this.goal = null;
    } else {
      this.trespasses.push(name);
    }
  }

  #isStop({ typeMask, coordinateFrame, vx, vy, yawRate }) {
    const isGlobal = [0, 3, 5, 6, 10, 11].includes(coordinateFrame);
    return isGlobal && typeMask === VELOCITY_AND_YAW_RATE && !vx && !vy && !yawRate;
  }

  #obey({ command, _param1, _param2, _param5, _param6 }) {
    if (command === SET_MESSAGE_INTERVAL) {
      this.#streams.set(registry[_param1].MSG_NAME, { period: _param2 / 1e6 });
      return ACCEPTED;
    }
    if (command !== REPOSITION || _param2 !== 0) {
      this.trespasses.push(`command ${command}`);
      return UNSUPPORTED;
    }
    if (this.mode !== GUIDED) return DENIED;
    if (_param1 > 0) this.#speed = _param1;
    this.goal = toMetres([_param6 / 1e7, _param5 / 1e7]);
    this.legs.push([this.position, this.goal]);
    return ACCEPTED;
  }
}
