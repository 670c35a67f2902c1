// flotilla-boat against the stand-ins, in real time. The scenarios run side by side.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Autopilot, GUIDED, HOLD, MANUAL } from "./autopilot.js";
import { distance, EAST_JETTY, WEST_JETTY } from "./lake.js";
import { freePort, serialLine, tcpLine, udpLine } from "./lines.js";
import { Mission } from "./mission.js";
import { until } from "./support.js";

const scenario = (name, play, settings) =>
  it(name, (t) => Mission.play((m) => play(m, t), settings));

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
async function outlastTwin(boat, line, mission) {
  const twin = mission.keep(new Autopilot(line, EAST_JETTY, { upSeconds: 40 }));
  await boat.program.says("two vehicles answer as system 1");
  await boat.stops();
  await expectNoGoalsFor(2, boat);
  assert.equal(twin.goal, null);
  twin.close();
  line.receive = () => {};
  await boat.takesASample();
  return twin;
}

function cpuSeconds(pid) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13);
  return (Number(user) + Number(system)) / 100;
}

describe("flotilla-boat", { concurrency: true }, () => {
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

  scenario("a pilot takes over, crosses the lake and hands back", async (mission) => {
    const boat = await launched(mission, udpLine());
    boat.autopilot.select(MANUAL);
    await mission.shore.says("the pilot or a failsafe has it, in MANUAL");
    boat.autopilot.position = EAST_JETTY;
    await expectNoGoalsFor(1.5, boat);
    boat.autopilot.select(GUIDED);
    await boat.takesASample();
    await mission.finish();
  });

  scenario("the autopilot reboots, and its battery is no fresher for it", async (mission) => {
    const line = await tcpLine();
    const boat = await launched(mission, line);
    const isDown = async () => (await mission.statusOf("solo")).range_left_m < 2500;
    boat.autopilot.batteryPercent = 50;
    await until("the range falls", isDown, 1000);
    await until("it has left home", () => distance(boat.autopilot.position, WEST_JETTY) > 30);
    boat.autopilot.reboot();
    line.hangUp();
    await boat.program.says("it is disarmed");
    await expectNoGoalsFor(1, boat);
    boat.autopilot.armed = true;
    boat.autopilot.select(GUIDED);
    await boat.takesASample();
    assert.ok(await isDown());
    await mission.finish();
  });

  scenario("GPS is lost and regained", async (mission) => {
    const boat = await launched(mission, udpLine());
    boat.autopilot.hasGps = false;
    await mission.shore.says("no GPS fix");
    await boat.stops();
    await expectNoGoalsFor(2, boat);
    boat.autopilot.hasGps = true;
    await boat.takesASample();
    await mission.finish();
  });

  scenario("a low battery sends it home, round the island", async (mission) => {
    const boat = await mission.rig("solo", await tcpLine(), { at: EAST_JETTY, home: WEST_JETTY });
    boat.autopilot.batteryPercent = 6;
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
      boat.radio.cut();
      boat.program.kill("SIGKILL");
      await boat.program.ends();
      await boat.launch().says("ours to steer");
      await until("it is home", () => distance(boat.autopilot.position, WEST_JETTY) < 4);
      boat.radio.up = true;
      await mission.shore.says("it restarted");
      await mission.finish();
    },
    { linkKeys: "home_after_s = 2" },
  );

  scenario(
    "restarted on the water under another mission, it keeps its home",
    async (mission) => {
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
    },
  );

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
    const boat = await launched(mission, udpLine(port));
    const twin = await outlastTwin(boat, mission.keep(await udpLine(port)), mission);
    assert.ok(distance(twin.position, EAST_JETTY) < 3, "the other vehicle was driven off");
    await mission.finish();
  });

  scenario("one appears behind the same router, and streams nothing unasked", async (mission) => {
    const line = await udpLine();
    const boat = await launched(mission, line);
    const [toBoat, branch] = [line.receive, { write: line.write }];
    line.receive = (bytes) => [toBoat, branch.receive].forEach((receive) => receive(bytes));
    await outlastTwin(boat, branch, mission);
    await mission.finish();
  });

  scenario("SIGTERM stops the boat, death trips the failsafe, and it resumes", async (mission) => {
    const boat = await launched(mission, udpLine());
    await boat.takesASample();
    await boat.isUnderWay();
    boat.program.kill("SIGTERM");
    assert.equal(await boat.program.ends(), 0);
    assert.equal(boat.autopilot.goal, null);

    boat.launch();
    await boat.isUnderWay();
    assert.equal(boat.autopilot.failsafes, 0);
    boat.program.kill("SIGKILL");
    await until("the failsafe trips", () => boat.autopilot.mode === HOLD);
    await boat.launch().says("in HOLD");
    boat.autopilot.select(GUIDED);
    await boat.isUnderWay();
    await mission.finish();
  });

  scenario("`check` says what to fix, and an idle boat is light", async (mission, t) => {
    const boat = await mission.rig("solo", await udpLine(), { sensors: ["ezo", "nmea"] });
    const { autopilot } = boat;
    const sound = autopilot.parameters;
    autopilot.parameters = { FS_GCS_ENABLE: 0, FS_ACTION: 1, MAV_GCS_SYSID: 255, WP_RADIUS: 5 };
    Object.assign(autopilot, { armed: false, batteryPercent: 30, position: [0, 0] });
    boat.ports.ezo.close();
    const faulty = mission.start("flotilla-boat", "check", "solo.toml", "--wait-s", "4");
    assert.equal(await faulty.ends(), 1);
    for (const line of [
      /FIX +failsafe .*FS_GCS_ENABLE to 1, set MAV_GCS_SYSID to 191, set FS_ACTION to 2/,
      /FIX +arrival .*WP_RADIUS/,
      /FIX +battery +30%, 16.0 V, .*charge it/,
      /FIX +home .*not on the mission's open water/,
      /FIX +ezo .*solo-ezo: No such file/,
      /ok +nmea +depth = 3\n/,
    ]) {
      assert.match(faulty.output, line);
    }

    Object.assign(autopilot, { parameters: sound, batteryPercent: 95, position: WEST_JETTY });
    await boat.ports.ezo.plugIn();
    const ready = mission.start("flotilla-boat", "check", "solo.toml");
    assert.equal(await ready.ends(), 0);
    assert.match(ready.output, /ok +ezo +ph = 6.4\n/);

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
});
