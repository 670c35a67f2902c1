// flotilla-boat against the stand-ins, or with --sitl against ArduPilot's own simulator, in real time.
// The scenarios run side by side.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GUIDED, HOLD, LOITER, MANUAL, SOUND_PARAMETERS } from "./autopilot.js";
import { clearance, distance, EAST_JETTY, SHORE, toMetres, water, WEST_JETTY } from "./lake.js";
import { freePort, serialLine, tcpLine, udpLine } from "./lines.js";
import { AT_ONCE, scenario } from "./mission.js";
import { until } from "./support.js";

async function launched(mission, line, options) {
  const boat = await mission.rig("solo", await line, options);
  boat.launch();
  await boat.isUnderWay();
  return boat;
}

async function expectNoGoalsFor(seconds, { autopilot }) {
  const before = autopilot.legs.length;
  await sleep(seconds * 1000);
  assert.equal(autopilot.legs.length, before);
}

/** Both vehicles are stopped while both are heard, and the boat works again once it is alone. */
async function outlastTwin(boat, twin, line) {
  await twin.attach(line);
  await boat.program.says("two vehicles answer as system 1");
  await boat.stops();
  await expectNoGoalsFor(2, boat);
  await until("the twin is told to stop", () => twin.order === null);
  twin.close();
  line.receive = () => {};
  await boat.takesASample();
}

async function twinAt(place, mission) {
  const twin = await mission.autopilot(place, { upSeconds: 40 });
  await twin.handOver();
  return twin;
}

async function check(mission, status, lines) {
  const program = mission.start("flotilla-boat", "check", "solo.toml");
  assert.equal(await program.ends(), status);
  for (const line of lines) assert.match(program.output, line);
}

/** Returns how far it goes from where it was when its program was killed. */
async function runOutAfterDeath({ autopilot, program }) {
  const place = autopilot.position;
  program.kill("SIGKILL");
  await until("it is at rest", () => autopilot.speed < 0.2);
  return distance(place, autopilot.position);
}

function cpuSeconds(pid) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13);
  return (Number(user) + Number(system)) / 100;
}

describe("flotilla-boat", { concurrency: AT_ONCE }, () => {
  scenario(
    "two boats and a simulated one finish a mission, though goals and acknowledgements are lost",
    async (mission) => {
      const sensors = ["ezo", "exo", "nmea", "logger"];
      const west = await mission.rig("west", await udpLine(await freePort()), { sensors });
      const serial = await serialLine(mission.path("autopilot"));
      const east = await mission.rig("east", serial, { at: EAST_JETTY, sensors, version: 1 });
      const seen = { COMMAND_ACK: 0, COMMAND_INT: 0 };
      west.autopilot.loses = (name) => name === "COMMAND_ACK" && seen[name]++ % 3 !== 2;
      east.autopilot.loses = (name) => name === "COMMAND_INT" && seen[name]++ % 2 === 0;
      west.launch();
      east.launch();
      await Promise.all([west.takesASample(), east.takesASample()]);
      await mission.ctl("fault", "join", "model");

      const rows = await mission.ends();
      assert.ok(rows.length >= 12);
      assert.ok(west.autopilot.topSpeed > 0.9 * mission.speed);
      for (const name of ["west", "east", "model"]) {
        const whole = ({ ph, depth, oxygen, nitrate, turbidity }) =>
          ph && depth && oxygen && nitrate && turbidity;
        assert.ok(
          rows.some((row) => row.boat === name && whole(row)),
          name,
        );
      }
    },
    { keys: "max_samples = 12\nstop_spacing_m = 25" },
  );

  scenario(
    "oxygen is compensated by a thermometer that the mission does not map",
    async (mission) => {
      const boat = await launched(mission, udpLine(), { sensors: ["ezoOxygen", "ezoThermometer"] });
      await boat.takesASample();
      assert.ok((await mission.finish()).every((row) => row.oxygen));
    },
  );

  scenario("a pilot takes over, crosses the lake and hands back", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.autopilot.select(MANUAL);
    await mission.shore.says("the pilot or a failsafe has it, in MANUAL");
    const side = boat.autopilot.position[1] < 0 ? -40 : 40;
    await boat.autopilot.pilotAlong([[-40, side], [40, side], EAST_JETTY]);
    await expectNoGoalsFor(1.5, boat);
    await boat.autopilot.select(GUIDED);
    await boat.takesASample();
    await mission.finish();
  });

  scenario("the autopilot reboots, and its battery is no fresher for it", async (mission) => {
    const line = await tcpLine();
    const boat = await launched(mission, line);
    const isDown = async () => (await mission.statusOf("solo")).range_left_m < 2500;
    await boat.autopilot.setBattery(50);
    await until("the range falls", isDown, 1000);
    await until("it has left home", () => distance(boat.autopilot.position, WEST_JETTY) > 30);
    await boat.autopilot.reboot();
    line.hangUp();
    await boat.program.says("it is disarmed");
    await expectNoGoalsFor(1, boat);
    await boat.autopilot.handOver();
    await boat.takesASample();
    assert.ok(await isDown());
    await mission.finish();
  });

  scenario("GPS is lost for long, and it carries on by itself", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.autopilot.setGps(false);
    await mission.shore.says("no GPS fix");
    await boat.stops();
    await expectNoGoalsFor(12, boat);
    await boat.autopilot.setGps(true);
    await boat.takesASample();
    await mission.finish();
  });

  scenario(
    "GPS is lost, the EKF failsafe sets it adrift, and the shore is told",
    async (mission) => {
      const boat = await launched(mission, udpLine(), { parameters: { FS_EKF_ACTION: 1 } });
      await boat.autopilot.setGps(false);
      await mission.shore.says('in HOLD after "EKF failsafe", and it is drifting');
      await boat.autopilot.setGps(true);
      await expectNoGoalsFor(3, boat);
      assert.equal(boat.autopilot.mode, HOLD);
      await boat.autopilot.select(GUIDED);
      await boat.takesASample();
      await mission.finish();
    },
  );

  scenario("a low battery sends it home, round the island", async (mission) => {
    const boat = await mission.rig("solo", await tcpLine(), { at: EAST_JETTY, home: WEST_JETTY });
    await boat.autopilot.setBattery(6);
    boat.launch();
    await mission.shore.says("it is at its reserve");
    await mission.ends();
    assert.ok(boat.autopilot.legs.length >= 3);
  });

  scenario(
    "with the shore link lost it stops, later turns for home, and works again once heard",
    async (mission) => {
      const boat = await launched(mission, udpLine(), { at: EAST_JETTY, home: WEST_JETTY });
      await boat.takesASample();
      boat.radio.cut();
      await mission.shore.says("solo lost");
      await boat.stops();
      await expectNoGoalsFor(1, boat);
      await until("it is home", () => distance(boat.autopilot.position, WEST_JETTY) < 4);
      boat.radio.up = true;
      await mission.shore.says("solo rejoined");
      await boat.isUnderWay();
      await mission.finish();
    },
    { linkKeys: "home_after_s = 6" },
  );

  scenario(
    "restarted out of range, it finds its way home by the mission spec that it kept",
    async (mission) => {
      const boat = await launched(mission, udpLine(), { at: EAST_JETTY, home: WEST_JETTY });
      await boat.takesASample();
      boat.radio.cut();
      boat.program.kill("SIGKILL");
      await boat.program.ends();
      await boat.launch().says("ours to steer");
      await until("it is home", () => distance(boat.autopilot.position, WEST_JETTY) < 4);
      boat.radio.up = true;
      await mission.shore.says("it restarted");
      await mission.finish();
      const times = mission.table("tracks.csv").map((row) => Number(row.time_s));
      assert.ok(times.length > 2 && times.every((time, i) => i === 0 || time >= times[i - 1]));
    },
    { linkKeys: "home_after_s = 2" },
  );

  scenario("once it is done, its state folder alone gives its samples", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.takesASample();
    const samples = await mission.finish();
    const journal = boat.program.output.match(/samples in (.*)/)[1];
    for (const [out, source] of Object.entries({ a: journal, b: path.dirname(journal) })) {
      const salvage = mission.start("flotilla", "export", source, "--out", out);
      assert.equal(await salvage.ends(), 0, salvage.output);
      assert.equal(JSON.parse(mission.read(`${out}/summary.json`)).samples, samples.length);
    }
  });

  scenario("restarted on the water under another mission, it keeps its home", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.takesASample();
    const isFarOut = () => distance(boat.autopilot.position, WEST_JETTY) > 60;
    await until("it is far out", isFarOut);
    await mission.ctl("hold");
    await boat.stops();
    await sleep(1000);
    boat.program.kill("SIGKILL");
    await boat.program.ends();
    await mission.beginAnother();
    await boat.launch().says("its home stays");
    await mission.shore.says("solo joined");
    await mission.finish();
  });

  scenario(
    "a sensor is unplugged and plugged in again",
    async (mission) => {
      const boat = await mission.rig("solo", await udpLine());
      boat.launch();
      await boat.takesASample();
      boat.ports.ezo.close();
      await boat.takesASample();
      await boat.ports.ezo.plugIn();
      await sleep(4000); // A failed sensor is tried again once a lease.
      await boat.takesASample();
      const rows = await mission.finish();
      assert.match(rows.map((row) => (row.ph ? "+" : "-")).join(""), /^\++-+\++$/);
      assert.ok(rows.every((row) => row.turbidity));
    },
    { keys: "stop_spacing_m = 15" },
  );

  scenario("a second vehicle appears with the same system id", async (mission) => {
    const port = await freePort();
    const twin = await twinAt(EAST_JETTY, mission);
    const boat = await launched(mission, udpLine(port));
    await outlastTwin(boat, twin, mission.keep(await udpLine(port)));
    assert.ok(distance(twin.position, EAST_JETTY) < 3, "the other vehicle was driven off");
    await mission.finish();
  });

  scenario("one appears behind the same router, and streams nothing unasked", async (mission) => {
    const line = await udpLine();
    const twin = await twinAt(EAST_JETTY, mission);
    const boat = await launched(mission, line);
    const [toBoat, branch] = [line.receive, { write: line.write }];
    line.receive = (bytes) => [toBoat, branch.receive].forEach((receive) => receive?.(bytes));
    await outlastTwin(boat, twin, branch);
    await mission.finish();
  });

  scenario("SIGTERM stops the boat, death trips the failsafe, and it resumes", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.takesASample();
    await boat.isUnderWay();
    boat.program.kill("SIGTERM");
    assert.equal(await boat.program.ends(), 0);
    await boat.stops();

    boat.launch();
    await boat.isUnderWay();
    assert.equal(boat.autopilot.failsafes, 0);
    assert.ok((await runOutAfterDeath(boat)) < 6 * mission.speed);
    await until("the failsafe trips", () => boat.autopilot.mode === LOITER);
    boat.launch();
    await mission.shore.says("in LOITER");
    await boat.autopilot.select(GUIDED);
    await boat.isUnderWay();
    await mission.finish();
  });

  scenario(
    "a boat whose failsafe watches its joystick stops when its program dies, and resumes",
    async (mission, t) => {
      const parameters = { MAV_GCS_SYSID: 255, FS_GCS_ENABLE: 2, FS_TIMEOUT: 5, BATT_CAPACITY: 0 };
      Object.assign(parameters, { ATC_ACCEL_MAX: 0.7, ATC_STR_RAT_MAX: 30, WP_SPEED: 1 });
      Object.assign(parameters, { WP_PIVOT_ANGLE: 45, WP_PIVOT_RATE: 15, ATC_TURN_MAX_G: 0.1 });
      Object.assign(parameters, { WP_RADIUS: 1, LOIT_RADIUS: 1, TURN_RADIUS: 0.1 });
      const keys = "autopilot.require_failsafe = false";
      const boat = await mission.rig("solo", await tcpLine(), { skid: true, parameters, keys });
      await check(mission, 0, [/note failsafe .*does not watch/, /note battery .*BATT_CAPACITY/]);
      boat.launch();
      await until("it is at speed", () => boat.autopilot.isUnderWay && boat.autopilot.speed > 1.4);
      const metres = await runOutAfterDeath(boat);
      t.diagnostic(`it ran on for ${metres.toFixed(1)} m`);
      assert.ok(metres < 9);
      await sleep(12_000);
      boat.launch();
      await boat.takesASample();
      assert.equal(boat.autopilot.failsafes, 0);
      await mission.finish();
    },
    { speed: 1.5, margin: 5, keys: "stop_spacing_m = 20\nplanner = 'random'" },
  );

  scenario("a fence is checked, and its breach is named", async (mission) => {
    const parameters = { FENCE_ENABLE: 1, FENCE_RADIUS: 30 };
    const boat = await mission.rig("solo", await udpLine(), { parameters, armed: false });
    await check(mission, 1, [/FIX +fence .*FENCE_ACTION to 6.*FENCE_RADIUS to 14\d /]);
    await boat.autopilot.set({ FENCE_ACTION: 6 });
    await boat.autopilot.handOver();
    boat.launch();
    await mission.shore.says("in LOITER, outside its fence");
    await boat.autopilot.set({ FENCE_RADIUS: 150 });
    await boat.autopilot.select(GUIDED);
    await boat.takesASample();
    await mission.finish();
  });

  scenario(
    "--until-home waits for a boat that is disarmed, and for one that is lost",
    async (mission) => {
      const boat = await mission.rig("solo", await udpLine(), { armed: false });
      boat.launch();
      await mission.shore.says("it is disarmed");
      await sleep(3000);
      await boat.autopilot.handOver();
      await boat.isUnderWay();
      boat.radio.cut();
      await mission.shore.says("solo lost");
      await sleep(3000);
      boat.radio.up = true;
      await mission.shore.says("solo rejoined");
      await mission.finish();
    },
    { linkKeys: "grace_s = 1" },
  );

  scenario(
    "a rehearsal reads the simulated field, and faults reach its autopilot",
    async (mission) => {
      const keys = "autopilot.simulator = true";
      const boat = await launched(mission, udpLine(), { keys, sensors: [] });
      await boat.takesASample();
      await mission.ctl("fault", "gps-loss", "solo", "for_s=4");
      await mission.shore.says("no GPS fix");
      await boat.takesASample();
      await mission.ctl("finish");
      assert.deepEqual([await mission.shore.ends(), await boat.program.ends()], [0, 0]);
      for (const { lon, lat, turbidity, nitrate } of mission.table("samples.csv")) {
        assert.ok(turbidity && !nitrate, "it measures what its file names");
        assert.ok(Math.abs(turbidity - water(toMetres([lon, lat])).turbidity) > 0.05);
      }
      assert.deepEqual(new Set(boat.autopilot.trespasses), new Set(["PARAM_SET"]));
    },
  );

  scenario("a rehearsal does not steer an autopilot that may be real", async (mission) => {
    const boat = await mission.rig("solo", await udpLine(), { keys: "autopilot.simulator = true" });
    boat.autopilot.loses = (name) => name === "SIMSTATE";
    await check(mission, 1, [/FIX +simulator .*no SIMSTATE/]);
    await boat.launch().says("no SIMSTATE");
    await expectNoGoalsFor(2, boat);
  });

  scenario("a margin that the boat would overrun is refused", async (mission) => {
    const parameters = { ATC_STR_RAT_MAX: 10 };
    const boat = await mission.rig("solo", await udpLine(), { parameters });
    await check(mission, 1, [/FIX +margin .*raise it to 9.6, which this boat needs to turn/]);
    boat.launch();
    await mission.shore.says("raise it to 9.6");
    await expectNoGoalsFor(2, boat);
  });

  scenario(
    "bow to shore, it leaves the margin without touching land",
    async (mission, t) => {
      await mission.ctl("hold");
      const escape = async (i) => {
        const [north, column] = [i % 2 === 0, Math.floor(i / 2)];
        const at = [-67 + 15 * column, (north ? 1 : -1) * (SHORE[1] - 2.4 + 0.07 * i)];
        const heading = (north ? 0 : 180) + [0, 20, -40, 5, 60][i % 5];
        const home = [at[0] < 0 ? -40 : 40, -38 + 4 * i];
        const options = { at, home, heading, skid: i % 4 === 3, sensors: [] };
        const boat = await mission.rig(`boat-${i}`, await udpLine(), options);
        boat.launch();
        await until("it is out", () => clearance(boat.autopilot.position) > 3);
        await boat.stops();
        boat.program.kill("SIGKILL");
        boat.autopilot.close();
        return [clearance(at), boat.autopilot.leastClearance];
      };
      const runs = [];
      for (let i = 0; i < 20; i += 5)
        runs.push(...(await Promise.all([0, 1, 2, 3, 4].map((j) => escape(i + j)))));
      const nearer = Math.max(...runs.map(([from, least]) => from - least));
      t.diagnostic(`it came at most ${nearer.toFixed(2)} m nearer to the shore than it began`);
      assert.ok(
        runs.every(([, least]) => least > 0),
        JSON.stringify(runs),
      );
    },
    // Each boat is left where it stops, and must not be in the way of the next.
    { speed: 1.5, margin: 5, fleetKeys: ", separation_m = 0" },
  );

  scenario("`check` says what to fix, and an idle boat is light", async (mission, t) => {
    const sensors = ["ezo", "nmea", "ezoOxygen", "ezoThermometer"];
    const slips = { FS_GCS_ENABLE: 0, FS_ACTION: 1, MAV_GCS_SYSID: 255, WP_RADIUS: 5 };
    const parameters = { ...slips, SIM_BATT_VOLTAGE: 14.4 };
    const boat = await mission.rig("solo", await udpLine(), { sensors, parameters, armed: false });
    const { autopilot } = boat;
    boat.ports.ezo.close();
    await check(mission, 1, [
      /FIX +failsafe .*FS_GCS_ENABLE to 1, set MAV_GCS_SYSID to 191, set FS_ACTION to 6/,
      /FIX +arrival .*WP_RADIUS/,
      /FIX +battery +(99|100)%, 14.4 V, .*4 lithium-ion cells at 2\d%.*charge it/,
      /FIX +ezo .*solo-ezo: No such file/,
      /ok +nmea +depth = 3\n/,
    ]);

    for (const name in slips) await autopilot.set({ [name]: SOUND_PARAMETERS[name] });
    await autopilot.set({ SIM_BATT_VOLTAGE: 16.6 });
    await boat.ports.ezo.plugIn();
    await check(mission, 0, [/ok +ezo +ph = 6.4\n/, /ok +oxygen +oxygen = 9.6\n/]);

    await boat.launch().says("it is disarmed");
    assert.deepEqual([autopilot.legs, autopilot.trespasses, autopilot.failsafes], [[], [], 0]);
    const { pid } = boat.program;
    const before = cpuSeconds(pid);
    await sleep(15_000);
    const percent = (100 * (cpuSeconds(pid) - before)) / 15;
    const megabytes =
      fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1e3;
    t.diagnostic(`idle: ${megabytes.toFixed(1)} MB, ${percent.toFixed(2)}% of a core`);
    assert.ok(megabytes < 30 && percent < 2, `${megabytes} MB, ${percent}%`);
  });

  scenario(
    "`check` gathers the mission in parts over a slow radio",
    async (mission) => {
      await mission.rig("solo", await udpLine(), { at: [0, 0], armed: false });
      await check(mission, 1, [/FIX +home .*not on the mission's open water/]);
    },
    { keys: "radio = { rate_bps = 9600 }" },
  );

  scenario("`check` names signing, and a boat that is on land", async (mission) => {
    const boat = await mission.rig("solo", await udpLine(), { at: [0, 0], armed: false });
    await check(mission, 1, [/FIX +home .*not on the mission's open water/]);
    await boat.autopilot.requireSigning();
    await check(mission, 1, [/FIX +autopilot .*uses MAVLink signing/]);
  });
});
