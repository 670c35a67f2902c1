// A stand-in for ArduPilot Rover on a boat. It refuses what the real one refuses, and its hull has
// a turning circle and inertia. The `sitl` tests hold the two to the same scenarios.
import mavlink from "node-mavlink";
import {
  Autopilot,
  CHANGE_SPEED,
  GUIDED,
  HOLD,
  LOITER,
  MANUAL,
  REPOSITION,
  RTL,
  SET_MESSAGE_INTERVAL,
  SOUND_PARAMETERS,
} from "./autopilot.js";
import { distance, toDegrees, toMetres, water } from "./lake.js";
import { decoder, GPS_DAY_MS, messages, registry } from "./support.js";

const [ACCEPTED, DENIED, UNSUPPORTED, FAILED] = [0, 2, 3, 4];
const MODE_OF_ACTION = { 1: RTL, 2: HOLD, 6: LOITER };
const FENCE_SENSOR = 1 << 20;
const TICK_S = 0.04;
const ORDER_LAPSES_S = 3;
const EKF_FAILS_S = 8;
const COAST_S = 4;
/** Rover speeds up to this to turn towards a goal. */
const TURNING_MPS = 1.6;

const now = () => performance.now() / 1000;
const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));
const radians = (degrees) => (degrees * Math.PI) / 180;

export class StandIn extends Autopilot {
  /** A nimble boat, so that the scenarios are short. */
  static cruise = { speed: 6, parameters: { ATC_ACCEL_MAX: 9, WP_SPEED: 12 } };

  #parameters;
  #protocol;
  #signingKey;
  #write = () => {};
  #timer;
  #sequence = 0;
  #bootedAt;
  #movedAt = now();
  #stationHeardAt;
  #streams;
  #gpsLostAt = Infinity;
  #batteryPercent = 100;
  #armedAt;
  #breached = false;

  #yaw; // Clockwise from north.
  #forward = 0;
  #speedLimit;
  #goal = null;
  #steering = null;
  #station;

  static start(position, options) {
    return new StandIn(position, options);
  }

  constructor(position, { heading = 90, version = 2, upSeconds = 100, parameters } = {}) {
    super(position);
    this.#yaw = radians(heading);
    this.#parameters = { ...SOUND_PARAMETERS, ...parameters };
    this.#protocol = new mavlink[`MavLinkProtocolV${version}`](1, 1);
    this.#boot(now() - upSeconds);
    this.#timer = setInterval(() => this.#tick(), TICK_S * 1000);
  }

  /** `line` has `write(bytes)`, and calls its `receive(bytes)`. */
  attach(line) {
    this.#write = (bytes) => line.write(bytes);
    const stream = decoder((message, header) => this.#receive(message, header));
    line.receive = (bytes) => stream.write(bytes);
  }

  close() {
    clearInterval(this.#timer);
  }

  set(parameters) {
    Object.assign(this.#parameters, parameters);
  }

  handOver() {
    this.armed = true;
    this.#armedAt ??= this.position;
    this.select(GUIDED);
  }

  /** As from the pilot's switch. Entering a mode drops the goal and the speed. */
  select(mode) {
    this.noteMode(mode);
    this.#speedLimit = this.#parameters.WP_SPEED;
    this.#keepStation();
  }

  setGps(on) {
    this.#gpsLostAt = on ? Infinity : now();
  }

  setBattery(percent) {
    this.#batteryPercent = percent;
  }

  requireSigning() {
    const { MavLinkProtocolV2, MavLinkPacketSignature } = mavlink;
    this.#protocol = new MavLinkProtocolV2(1, 1, MavLinkProtocolV2.IFLAG_SIGNED);
    this.#signingKey = MavLinkPacketSignature.key("lake");
  }

  /** It comes back disarmed, with no streams, and counting its battery down from full again. */
  reboot() {
    this.#boot(now() + 1);
    this.select(MANUAL);
    this.armed = false;
    this.#batteryPercent = 100;
    this.#forward = 0;
  }

  pilotAlong(places) {
    this.position = places.at(-1);
    this.#forward = 0;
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
    const frame = this.#protocol.serialize(message, this.#sequence++ % 256);
    this.#write(this.#signingKey ? this.#protocol.sign(frame, 1, this.#signingKey) : frame);
  }

  #tick() {
    this.#move();
    if (now() < this.#bootedAt) return;
    this.#watchFailsafes();
    for (const [name, stream] of this.#streams) {
      if (now() < stream.sentAt + stream.period - TICK_S / 2) continue;
      stream.sentAt = now();
      const fields = this.#report(name);
      if (fields) this.#send(name, fields);
    }
  }

  /** No failsafe gives the boat back when its cause has passed. */
  #watchFailsafes() {
    const p = this.#parameters;
    const trip = (text, mode) => {
      this.failsafes++;
      if (text) this.#send("STATUSTEXT", { severity: 4, text });
      this.select(mode);
    };
    if (!this.armed) return;
    if (p.FS_GCS_ENABLE && now() > this.#stationHeardAt + p.FS_GCS_TIMEOUT + p.FS_TIMEOUT) {
      this.#stationHeardAt = Infinity;
      trip("GCS Failsafe", MODE_OF_ACTION[p.FS_ACTION]);
    }
    if (p.FS_EKF_ACTION === 1 && this.mode === GUIDED && now() > this.#gpsLostAt + EKF_FAILS_S)
      trip("EKF failsafe", HOLD);
    const outside = p.FENCE_ENABLE && distance(this.position, this.#armedAt) > p.FENCE_RADIUS;
    if (outside && !this.#breached) trip(null, MODE_OF_ACTION[p.FENCE_ACTION]);
    this.#breached = outside;
  }

  #keepStation() {
    this.#goal = this.#steering = null;
    const stopping = (this.#forward * Math.abs(this.#forward)) / 2 / this.#parameters.ATC_ACCEL_MAX;
    this.#station = this.#ahead(stopping);
  }

  #ahead(metres) {
    const [x, y] = this.position;
    return [x + metres * Math.sin(this.#yaw), y + metres * Math.cos(this.#yaw)];
  }

  #offBow([x, y]) {
    return wrapped(Math.atan2(x - this.position[0], y - this.position[1]) - this.#yaw);
  }

  /** The speed and the rate of turn that it asks of the hull. */
  #demand() {
    const { ATC_ACCEL_MAX, WP_RADIUS, LOIT_RADIUS } = this.#parameters;
    if (this.#steering && now() > this.#steering.at + ORDER_LAPSES_S) this.#keepStation();
    if (this.#steering) {
      const { speed = 0, yaw = this.#yaw } = this.#steering;
      return [speed, 2 * wrapped(yaw - this.#yaw)];
    }
    if (this.#goal) {
      const [left, off] = [distance(this.position, this.#goal), this.#offBow(this.#goal)];
      const speed = Math.min(this.#speedLimit, Math.sqrt(ATC_ACCEL_MAX * left));
      if (left > (Math.cos(off) > 0.5 ? 0.5 : WP_RADIUS)) {
        // With the goal dead astern it hardly turns at first.
        const turn = Math.sin(off) * (Math.cos(off) > 0 ? 3 : 1);
        return [Math.max(speed * Math.cos(off), Math.min(speed, TURNING_MPS)), turn];
      }
      this.#keepStation();
    }
    const outside = distance(this.position, this.#station) - LOIT_RADIUS;
    if (outside <= 0) return [0, 0];
    const off = this.#offBow(this.#station);
    return Math.cos(off) > 0 ? [outside / 2, off] : [-outside / 2, wrapped(off + Math.PI)];
  }

  #move() {
    // A late tick must not carry the boat further than its reports can account for.
    const seconds = Math.min(now() - this.#movedAt, 2 * TICK_S);
    this.#movedAt = now();
    const { ATC_ACCEL_MAX, ATC_STR_RAT_MAX, TURN_RADIUS } = this.#parameters;
    if (this.armed && [GUIDED, LOITER].includes(this.mode)) {
      const [speed, turn] = this.#demand();
      const fastestTurn = Math.min(radians(ATC_STR_RAT_MAX), Math.abs(this.#forward) / TURN_RADIUS);
      this.#forward += clamp(speed - this.#forward, ATC_ACCEL_MAX * seconds);
      this.#yaw += clamp(turn, fastestTurn) * seconds;
    } else {
      this.#forward *= Math.exp((-seconds * ATC_ACCEL_MAX) / COAST_S);
    }
    this.noteMotion(this.#ahead(this.#forward * seconds), Math.abs(this.#forward));
  }

  #report(name) {
    const timeBootMs = Math.round((now() - this.#bootedAt) * 1000);
    const [lon, lat] = toDegrees(this.position).map((degrees) => Math.round(degrees * 1e7));
    const [vx, vy] = [Math.cos, Math.sin].map((f) =>
      Math.round(f(this.#yaw) * this.#forward * 100),
    );
    const hdg = Math.round((wrapped(this.#yaw) * 18_000) / Math.PI + 36_000) % 36_000;
    const baseMode = this.armed ? 129 : 1;
    const hasGps = this.#gpsLostAt === Infinity;
    const batteryRemaining = this.#parameters.BATT_CAPACITY > 0 ? this.#batteryPercent : -1;
    return {
      HEARTBEAT: { type: 11, autopilot: 3, customMode: this.mode, baseMode, mavlinkVersion: 3 },
      ATTITUDE: { timeBootMs, roll: Math.random() },
      GLOBAL_POSITION_INT: { timeBootMs, lat, lon, vx, vy, hdg },
      GPS_RAW_INT: { lat, lon, eph: 90, fixType: hasGps ? 3 : 1, satellitesVisible: 14 },
      EKF_STATUS_REPORT: { flags: 0x33f },
      SYS_STATUS: {
        voltageBattery: (this.#parameters.SIM_BATT_VOLTAGE ?? 12.6) * 1e3,
        batteryRemaining,
        onboardControlSensorsEnabled: this.#breached ? FENCE_SENSOR : 0,
      },
      SYSTEM_TIME: { timeBootMs, timeUnixUsec: BigInt(GPS_DAY_MS + timeBootMs) * 1000n },
      SIMSTATE: { lat, lng: lon },
      NAMED_VALUE_FLOAT: { timeBootMs, name: "TURB", value: water(this.position).turbidity },
    }[name];
  }

  #receive(message, { sysid, compid }) {
    const name = message.constructor.MSG_NAME;
    if (now() < this.#bootedAt || this.loses(name) || (message.targetSystem ?? 1) !== 1) return;
    if (this.#signingKey) return;
    const isOrder = this.noteOrder(message);
    if (name === "HEARTBEAT") {
      const { MAV_GCS_SYSID, MAV_GCS_SYSID_HI = 0 } = this.#parameters;
      if (sysid >= MAV_GCS_SYSID && sysid <= Math.max(MAV_GCS_SYSID, MAV_GCS_SYSID_HI))
        this.#stationHeardAt = now();
    } else if (name === "PARAM_REQUEST_READ") {
      const { paramId } = message;
      const paramValue = this.#parameters[paramId];
      if (paramValue !== undefined) this.#send("PARAM_VALUE", { paramId, paramValue });
    } else if (name === "PARAM_SET" && message.paramId === "SIM_GPS1_ENABLE") {
      this.setGps(message.paramValue !== 0);
    } else if (name === "COMMAND_LONG" || name === "COMMAND_INT") {
      const answer = { command: message.command, targetSystem: sysid, targetComponent: compid };
      this.#send("COMMAND_ACK", { ...answer, result: this.#obey(message) });
    } else if (isOrder) {
      this.#goal = null;
      this.#steering = { ...this.order, at: now() };
    }
  }

  #obey({ command, _param1, _param2, _param5, _param6 }) {
    if (command === SET_MESSAGE_INTERVAL) {
      this.#streams.set(registry[_param1].MSG_NAME, { period: _param2 / 1e6 });
      return ACCEPTED;
    }
    if (command === CHANGE_SPEED) return this.#setSpeed(_param2);
    if (command !== REPOSITION) return UNSUPPORTED;
    if (this.mode !== GUIDED) return DENIED;
    if (_param1 > 0 && this.#setSpeed(_param1) !== ACCEPTED) return FAILED;
    this.#goal = toMetres([_param6 / 1e7, _param5 / 1e7]);
    this.#steering = null;
    return ACCEPTED;
  }

  /** Rover takes a speed only while it is making for a goal. */
  #setSpeed(speed) {
    if (!this.#goal) return FAILED;
    this.#speedLimit = speed;
    return ACCEPTED;
  }
}
