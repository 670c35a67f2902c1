// What the tests see of an autopilot, whether it is our stand-in or ArduPilot's own simulator:
// the orders that it is given, and where its hull really goes.
import { clearance, distance, toMetres } from "./lake.js";

export const [MANUAL, HOLD, LOITER, AUTO, RTL, GUIDED] = [0, 4, 5, 10, 11, 15];
export const [CHANGE_SPEED, REPOSITION, SET_MESSAGE_INTERVAL] = [178, 192, 511];
const [VELOCITY_AND_YAW_RATE, VELOCITY_AND_YAW] = [0x05e7, 0x09e7];
const GLOBAL_FRAMES = [0, 3, 5, 6, 10, 11];

/** As the field guide sets a boat up. The rest are ArduPilot's defaults for its simulated boat. */
export const SOUND_PARAMETERS = {
  FS_GCS_ENABLE: 1,
  FS_GCS_TIMEOUT: 5,
  FS_TIMEOUT: 1.5,
  FS_ACTION: 6,
  FS_EKF_ACTION: 2,
  MAV_GCS_SYSID: 191,
  WP_RADIUS: 2,
  WP_SPEED: 5,
  TURN_RADIUS: 0.9,
  ATC_STR_RAT_MAX: 120,
  ATC_ACCEL_MAX: 1,
  LOIT_RADIUS: 2,
  BATT_MONITOR: 4,
  BATT_CAPACITY: 100_000,
  FENCE_ENABLE: 0,
  FENCE_TYPE: 6,
  FENCE_ACTION: 1,
  FENCE_RADIUS: 300,
};

/**
 * Each kind adds these, any of which may be asynchronous: `attach(line)`, `set(parameters)`,
 * `handOver()`, `select(mode)`, `setGps(on)`, `setBattery(percent)`, `requireSigning()`,
 * `reboot()`, `pilotAlong(places)` and `close()`.
 */
export class Autopilot {
  position;
  speed = 0;
  mode = MANUAL;
  armed = false;
  /** Decides whether a message, in either direction, is lost on the line. */
  loses = () => false;

  /** The latest in GUIDED: `{ goal }`, `{ yaw, speed }`, or null after a stop or a change of mode. */
  order = null;
  /** Each goal, with the place from which the boat set out for it. */
  legs = [];
  /** Messages that could have armed the boat or changed its mode, or that were not understood. */
  trespasses = [];
  failsafes = 0;
  /** In GUIDED or AUTO. */
  topSpeed = 0;
  leastClearance = Infinity;

  constructor(position) {
    this.position = position;
  }

  get isUnderWay() {
    const goal = this.order?.goal;
    return goal !== undefined && this.speed > 0.8 && distance(this.position, goal) > 2 * this.speed;
  }

  noteMotion(position, speed) {
    Object.assign(this, { position, speed });
    this.leastClearance = Math.min(this.leastClearance, clearance(position));
    if ([GUIDED, AUTO].includes(this.mode)) this.topSpeed = Math.max(this.topSpeed, speed);
  }

  noteMode(mode) {
    if (mode !== this.mode) this.order = null;
    this.mode = mode;
  }

  /** Returns whether the message from flotilla-boat is a new order. */
  noteOrder(message) {
    const order = this.#orderIn(message);
    if (order === undefined || this.mode !== GUIDED) return false;
    this.order = order;
    if (order?.goal) this.legs.push([this.position, order.goal]);
    return true;
  }

  #orderIn(message) {
    const name = message.constructor.MSG_NAME;
    const { command, _param2, _param5, _param6, typeMask, vx, vy, yaw, yawRate } = message;
    if (["HEARTBEAT", "PARAM_REQUEST_READ"].includes(name)) return undefined;
    if ([CHANGE_SPEED, SET_MESSAGE_INTERVAL].includes(command)) return undefined;
    if (name === "COMMAND_INT" && command === REPOSITION && _param2 === 0)
      return { goal: toMetres([_param6 / 1e7, _param5 / 1e7]) };
    if (GLOBAL_FRAMES.includes(message.coordinateFrame)) {
      if (typeMask === VELOCITY_AND_YAW) return { yaw, speed: Math.hypot(vx, vy) * Math.sign(vx) };
      if (typeMask === VELOCITY_AND_YAW_RATE && !vx && !vy && !yawRate) return null;
    }
    this.trespasses.push(command ? `command ${command}` : name);
    return undefined;
  }
}
