// A live coordinator with flotilla-boat processes, and what must hold when their mission is over.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { it } from "node:test";
import * as instruments from "./instruments.js";
import * as lake from "./lake.js";
import { freePort, radio, serialLine } from "./lines.js";
import { Sitl } from "./sitl.js";
import { StandIn } from "./stand_in.js";
import { build, until } from "./support.js";

const PARAMETERS = Object.keys(lake.water([0, 0]));

const Autopilot = process.argv.includes("--sitl") ? Sitl : StandIn;
/** Each simulator takes about 4% of a core. */
export const AT_ONCE = Autopilot === Sitl ? 7 : true;

const WANDERING = `planner = "random"\nstop_spacing_m = 45`;

const missionFile = ({ keys = WANDERING, linkKeys = "", fleetKeys = "", margin = 8, speed }) => `
${keys}
parameters = [${PARAMETERS.map((name) => `{ name = "${name}" }`)}]
map = { file = "lake.geojson", shore_margin_m = ${margin}, cell_m = 4 }
fleet = { range_m = 5000, speed_mps = ${speed}, turn_rate_dps = 720, dwell_s = 0.3${fleetKeys} }
[link]
heartbeat_s = 0.5
lease_s = 3
sensor_timeout_s = 8
${linkKeys}`;

export class Mission {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), "flotilla-"));
  #open = [];
  #programs = [];
  #boats = [];
  #port;
  #parameters;
  /** Of every boat, in metres a second. */
  speed;

  /**
   * Runs `scenario(mission)`, and shows each program's output if it fails. With a `speed` among the
   * settings, the boats handle as ArduPilot's simulated one does.
   */
  static async play(scenario, settings = {}) {
    const mission = new Mission();
    mission.speed = settings.speed ?? Autopilot.cruise.speed;
    mission.#parameters = settings.speed ? {} : Autopilot.cruise.parameters;
    try {
      await mission.#serve(missionFile({ ...settings, speed: mission.speed }));
      await scenario(mission);
    } catch (error) {
      for (const { spawnargs, output } of mission.#programs) {
        if (!spawnargs.includes("ctl")) error.message += `\n--- ${spawnargs.join(" ")}\n${output}`;
      }
      throw error;
    } finally {
      for (const program of mission.#programs) program.kill("SIGKILL");
      await Promise.all(mission.#programs.map((program) => program.status));
      for (const device of mission.#open.reverse()) device.close();
      fs.rmSync(mission.#folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async #serve(settings) {
    this.#port = await freePort();
    fs.writeFileSync(this.path("lake.geojson"), lake.geojson);
    fs.writeFileSync(this.path("mission.toml"), settings);
    await this.#startCoordinator();
  }

  /** Puts a new mission, on the same lake and port, in the place of this one. */
  async beginAnother() {
    this.shore.kill("SIGKILL");
    await this.shore.ends();
    fs.rmSync(this.path("out"), { recursive: true });
    await this.#startCoordinator();
  }

  async #startCoordinator() {
    const words = ["mission.toml", "--out", "out", "--until-home"];
    this.shore = this.start("flotilla", "serve", "--listen", this.url, ...words);
    await this.shore.says("listening");
  }

  get url() {
    return `tcp://127.0.0.1:${this.#port}`;
  }

  path(name) {
    return path.join(this.#folder, name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  /** Closes it when the scenario is over. */
  keep(device) {
    this.#open.push(device);
    return device;
  }

  start(name, ...words) {
    const program = spawn(path.join(build, "bin", name), words, { cwd: this.#folder });
    program.output = "";
    let over = false;
    program.status = once(program, "close").then(([status]) => ((over = true), status));
    program.ends = () => until(`${name} ends`, () => over).then(() => program.status);
    for (const stream of [program.stdout, program.stderr]) {
      stream.on("data", (text) => (program.output += text));
    }
    /** Waits for `text`, further on than whatever was last waited for. */
    let heard = 0;
    program.says = async (text) => {
      await until(`${name} says "${text}"`, () => over || program.output.includes(text, heard));
      assert.ok(program.output.includes(text, heard), `${name} ended without saying "${text}"`);
      heard = program.output.indexOf(text, heard) + text.length;
    };
    this.#programs.push(program);
    return program;
  }

  /** An autopilot that is on no line yet, and is disarmed. */
  async autopilot(at, options = {}) {
    const parameters = { ...this.#parameters, ...options.parameters };
    return this.keep(await Autopilot.start(at, { ...options, parameters }));
  }

  /**
   * Builds a boat: an autopilot on `line`, instruments on pseudo-terminals, and its BOAT.toml.
   * With no line, flotilla-boat connects straight to ArduPilot's simulator.
   */
  async rig(name, line, options = {}) {
    const { at = lake.WEST_JETTY, home, sensors = ["ezo"], armed = true, keys = "" } = options;
    const boat = { name, home: home ?? at, ports: {}, radio: this.keep(await radio(this.#port)) };
    if (line) this.keep(line);
    boat.autopilot = await this.autopilot(at, options);
    if (line) await boat.autopilot.attach(line);
    if (armed) await boat.autopilot.handOver();
    let settings = `
name = "${name}"
connect = "${boat.radio.address}"
${home ? `home = [${lake.toDegrees(home)}]` : ""}
autopilot.port = "${(line ?? boat.autopilot).address}"
${keys}
${line ? instruments.namedValue : ""}`;
    for (const kind of sensors) {
      boat.ports[kind] = this.keep(await serialLine(this.path(`${name}-${kind}`)));
      settings += instruments[kind](boat.ports[kind], () => lake.water(boat.autopilot.position));
    }
    fs.writeFileSync(this.path(`${name}.toml`), settings);
    boat.launch = () => (boat.program = this.start("flotilla-boat", `${name}.toml`));
    boat.isUnderWay = () => until(`${name} is under way`, () => boat.autopilot.isUnderWay);
    boat.stops = () => until(`${name} is told to stop`, () => boat.autopilot.order === null);
    boat.takesASample = () => this.#awaitSample(name);
    this.#boats.push(boat);
    return boat;
  }

  async ctl(...words) {
    const program = this.start("flotilla", "ctl", "--connect", this.url, ...words);
    assert.equal(await program.ends(), 0, program.output);
    return program.output;
  }

  async status() {
    return JSON.parse(await this.ctl("status", "--json"));
  }

  async statusOf(name) {
    const { boats } = await this.status();
    return boats.find((boat) => boat.name === name) ?? { samples: 0 };
  }

  async #awaitSample(name) {
    const before = (await this.statusOf(name)).samples;
    const more = async () => (await this.statusOf(name)).samples > before;
    await until(`${name} takes a sample`, more, 1500);
  }

  async finish() {
    await this.ctl("finish");
    return this.ends();
  }

  /** The rows of one of the mission's outputs. */
  table(file) {
    const text = this.read(`out/${file}`);
    const [head, ...cells] = text
      .trim()
      .split("\n")
      .map((row) => row.split(","));
    return cells.map((row) => Object.fromEntries(head.map((name, i) => [name, row[i]])));
  }

  /** Waits for the end, checks every boat's voyage, and returns the rows of samples.csv. */
  async ends() {
    assert.equal(await this.shore.ends(), 0);
    const rows = this.table("samples.csv");
    for (const boat of this.#boats) {
      assert.equal(await boat.program.ends(), 0);
      await boat.stops();
      expectSafeVoyage(boat, this.speed);
      expectTrueSamples(
        boat,
        rows.filter((row) => row.boat === boat.name),
      );
    }
    return rows;
  }
}

function expectSafeVoyage({ autopilot, home }, speed) {
  assert.deepEqual(autopilot.trespasses, []);
  assert.ok(autopilot.legs.length > 0);
  assert.deepEqual(
    autopilot.legs.filter(([from, to]) => !lake.isWaterAllTheWay(from, to)),
    [],
  );
  assert.ok(autopilot.leastClearance > 0, "it touched land");
  assert.ok(autopilot.topSpeed < 1.3 * speed, `its top speed was ${autopilot.topSpeed} m/s`);
  assert.ok(lake.distance(autopilot.position, home) < 6, `it ended at ${autopilot.position}`);
}

/** Each sample in the boat's journal reached the shore once, and is true of its place. */
function expectTrueSamples({ program }, rows) {
  const journalled = Number(program.output.match(/is done, with (\d+) samples/)[1]);
  assert.deepEqual(
    rows.map((row) => Number(row.seq)),
    Array.from({ length: journalled }, (_, i) => i + 1),
  );
  for (const row of rows) {
    assert.match(row.utc, /^2031-05-06T/, "the time is the GPS's");
    const truth = lake.water(lake.toMetres([row.lon, row.lat]));
    for (const name of PARAMETERS.filter((name) => row[name] !== "")) {
      assert.ok(Math.abs(row[name] - truth[name]) < 0.05, `${name} in ${JSON.stringify(row)}`);
    }
  }
}

export const scenario = (name, play, settings) =>
  it(name, (t) => Mission.play((mission) => play(mission, t), settings));
