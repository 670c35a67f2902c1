// ArduPilot's own simulator, from the `ardurover` program that FLOTILLA_SITL names. The tests are its
// pilot on the first serial port, and the second is the boat computer's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import mavlink from "node-mavlink";
import { AUTO, Autopilot, GUIDED, SET_MESSAGE_INTERVAL, SOUND_PARAMETERS } from "./autopilot.js";
import { distance, toDegrees, toMetres, water } from "./lake.js";
import { decoder, GPS_DAY_MS, messages, until } from "./support.js";

const PILOT_SYSTEM = 200;
const [NAV_WAYPOINT, SET_MODE, ARM, BATTERY_RESET] = [16, 176, 400, 42651];
const EKF_HAS_POSITION = 16;
const RETRY_MS = 300;

/** A boat that needs no calibration, and costs little to simulate. */
const SIMULATED_BOAT = {
  FRAME_CLASS: 2,
  ARMING_CHECK: 0,
  CRUISE_SPEED: 5,
  CRUISE_THROTTLE: 30,
  ATC_SPEED_P: 0.1,
  ATC_STR_RAT_FF: 0.75,
  SERVO1_MIN: 1000,
  SERVO1_MAX: 2000,
  SERVO3_MIN: 1000,
  SERVO3_MAX: 2000,
  AVOID_ENABLE: 0,
  LOG_BACKEND_TYPE: 0,
  INS_ENABLE_MASK: 1,
  EK3_IMU_MASK: 1,
  SIM_IMU_COUNT: 1,
  SIM_RATE_HZ: 100,
  SIM_ENGINE_FAIL: 15, // Its motors would run astern while it boots.
};
const SKID_STEERING = { SERVO1_FUNCTION: 73, SERVO3_FUNCTION: 74, ATC_STR_RAT_FF: 0.4 };

let instances = 0;

async function connected(port) {
  let socket;
  await until(`ardurover listens on ${port}`, () => {
    socket = net.connect({ port, host: "127.0.0.1", noDelay: true });
    return once(socket, "connect").catch(() => false);
  });
  return socket.on("error", () => {});
}

export class Sitl extends Autopilot {
  static cruise = { speed: 3, parameters: {} };

  /** The numbers of the mission items that it has reached. */
  reached = [];

  #folder = fs.mkdtempSync(path.join(os.tmpdir(), "ardurover-"));
  #instance = instances++;
  #protocol = new mavlink.MavLinkProtocolV2(PILOT_SYSTEM, 190);
  #sequence = 0;
  #options;
  #program;
  #pilot;
  #relay;
  #line;
  #latest = {};
  #told = {};
  #items = [];

  static async start(position, options = {}) {
    const sitl = new Sitl(position);
    sitl.#options = options;
    await sitl.#boot().catch((error) => (sitl.close(), Promise.reject(error)));
    return sitl;
  }

  /** For a flotilla-boat that talks to it with nothing between. */
  get address() {
    return `tcp://127.0.0.1:${this.#port + 2}`;
  }

  /** Relays its second port to `line`, to watch the orders and lose some. */
  async attach(line) {
    this.#line = line;
    const relay = (this.#relay = await connected(this.#port + 2));
    const up = decoder((message, _, frame) => {
      if (this.loses(message.constructor.MSG_NAME)) return;
      this.noteOrder(message);
      relay.write(frame);
    });
    const down = decoder((message, _, frame) => {
      const name = message.constructor.MSG_NAME;
      if (!this.loses(name)) line.write(frame);
      if (name === "GLOBAL_POSITION_INT") line.write(this.#turbidity());
    });
    line.receive = (bytes) => up.write(bytes);
    relay.on("data", (bytes) => down.write(bytes));
  }

  close() {
    this.#halt();
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async set(parameters) {
    for (const [paramId, paramValue] of Object.entries(parameters)) {
      const isSet = () => Math.abs(this.#told[paramId] - paramValue) < 1e-3;
      await this.#insist(`${paramId} is set`, isSet, "PARAM_SET", { paramId, paramValue });
    }
  }

  async handOver() {
    await this.select(GUIDED);
    await this.#command("it is armed", () => this.armed, ARM, 1);
  }

  select(mode) {
    return this.#command(`it is in mode ${mode}`, () => this.mode === mode, SET_MODE, 1, mode);
  }

  setGps(on) {
    return this.set({ SIM_GPS1_ENABLE: Number(on) });
  }

  setBattery(percent) {
    const isSet = () => Math.abs(this.#latest.SYS_STATUS?.batteryRemaining - percent) <= 1;
    return this.#command("the battery is set", isSet, BATTERY_RESET, 1, percent);
  }

  requireSigning() {
    this.#send("SETUP_SIGNING", { secretKey: Array(32).fill(7), initialTimestamp: 1n });
  }

  /** The simulator's hull lives in the same process, so it starts again where it was. */
  async reboot() {
    this.#halt();
    await once(this.#program, "close");
    this.#options.heading = this.#latest.SIMSTATE.yaw * (180 / Math.PI);
    await this.#boot();
    await this.attach(this.#line);
  }

  async pilotAlong(places) {
    const mode = this.mode;
    const waypoint = (place) => [3, NAV_WAYPOINT, 0, 0, 0, 0, ...toDegrees(place).reverse()];
    await this.follow([this.position, ...places].map(waypoint));
    await until("the pilot is there", () => distance(this.position, places.at(-1)) < 3);
    await until("the pilot has stopped", () => this.speed < 0.3);
    await this.select(mode);
    this.topSpeed = 0;
  }

  /** Loads a mission, and starts it. A row is a frame, a command and six parameters. */
  async follow(rows) {
    this.#items = rows;
    delete this.#latest.MISSION_ACK;
    this.#send("MISSION_COUNT", { count: rows.length });
    await until("the mission is loaded", () => this.#latest.MISSION_ACK);
    if (this.#latest.MISSION_ACK.type !== 0) throw new Error("ardurover refused the mission");
    await this.select(AUTO);
  }

  get #port() {
    return 5760 + 10 * this.#instance;
  }

  /** It settles in quick time, and then slows to real time. */
  async #boot() {
    const { heading = 90, skid = false, version = 2, parameters } = this.#options;
    const defaults = { ...SIMULATED_BOAT, ...SOUND_PARAMETERS, SERIAL1_PROTOCOL: version };
    Object.assign(defaults, skid && SKID_STEERING, parameters);
    const lines = Object.entries(defaults).map((entry) => `${entry.join(" ")}\n`);
    fs.writeFileSync(path.join(this.#folder, "boat.parm"), lines.join(""));
    const flags = {
      model: skid ? "motorboat-skid" : "motorboat",
      home: [...toDegrees(this.position).reverse(), 0, heading],
      instance: this.#instance,
      defaults: "boat.parm",
      speedup: 10,
      "start-time": GPS_DAY_MS / 1000 + 3600,
    };
    const words = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, `${value}`]);
    const options = { cwd: this.#folder, stdio: "ignore" };
    this.#program = spawn(process.env.FLOTILLA_SITL, ["--wipe", ...words], options);
    [this.#latest, this.#told] = [{}, {}];
    this.#pilot = await connected(this.#port);
    const stream = decoder((message, { sysid }) => sysid === 1 && this.#hear(message));
    this.#pilot.on("data", (bytes) => stream.write(bytes));
    const askFor = (name, hertz) =>
      this.#command(
        name,
        () => this.#latest[name],
        SET_MESSAGE_INTERVAL,
        messages[name].MSG_ID,
        1e6 / hertz,
      );
    await askFor("EKF_STATUS_REPORT", 1);
    await until("its EKF is ready", () => this.#latest.EKF_STATUS_REPORT.flags & EKF_HAS_POSITION);
    await this.set({ SIM_SPEEDUP: 1, SIM_ENGINE_FAIL: 0 });
    await Promise.all([askFor("SIMSTATE", 10), askFor("SYS_STATUS", 1), askFor("VFR_HUD", 4)]);
  }

  #halt() {
    this.#program?.kill("SIGKILL");
    this.#pilot?.destroy();
    this.#relay?.destroy();
  }

  #hear(message) {
    const name = message.constructor.MSG_NAME;
    this.#latest[name] = message;
    if (name === "HEARTBEAT") {
      this.noteMode(message.customMode);
      this.armed = message.baseMode >= 128;
    } else if (name === "SIMSTATE") {
      const place = toMetres([message.lng / 1e7, message.lat / 1e7]);
      this.noteMotion(place, this.#latest.VFR_HUD?.groundspeed ?? 0);
    } else if (name === "PARAM_VALUE") {
      this.#told[message.paramId] = message.paramValue;
    } else if (name === "STATUSTEXT" && message.text.endsWith("ailsafe")) {
      this.failsafes++;
    } else if (name === "MISSION_ITEM_REACHED") {
      this.reached.push(message.seq);
    } else if (name === "MISSION_REQUEST" || name === "MISSION_REQUEST_INT") {
      const [frame, command, param1, param2, param3, param4, lat, lon] = this.#items[message.seq];
      const [x, y] = [lat, lon].map((degrees) => Math.round(degrees * 1e7));
      const item = { seq: message.seq, frame, command, param1, param2, param3, param4, x, y };
      this.#send("MISSION_ITEM_INT", { ...item, autocontinue: 1 });
    }
  }

  /** As from a probe that is another component of the vehicle. */
  #turbidity() {
    const fields = { name: "TURB", value: water(this.position).turbidity };
    const message = Object.assign(new messages.NAMED_VALUE_FLOAT(), fields);
    return new mavlink.MavLinkProtocolV2(1, 25).serialize(message, 0);
  }

  #send(name, fields) {
    const message = Object.assign(new messages[name](), fields);
    Object.assign(message, { targetSystem: 1, targetComponent: 1 });
    this.#pilot.write(this.#protocol.serialize(message, this.#sequence++ % 256));
  }

  #insist(what, isDone, name, fields) {
    return until(what, () => isDone() || void this.#send(name, fields), RETRY_MS);
  }

  #command(what, isDone, command, _param1, _param2 = 0) {
    return this.#insist(what, isDone, "COMMAND_LONG", { command, _param1, _param2 });
  }
}
