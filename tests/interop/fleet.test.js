// Two of ArduPilot's simulators and four simulated boats share a mission, with no relay between.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { clearance, distance, EAST_JETTY, toMetres, WEST_JETTY } from "./lake.js";
import { scenario } from "./mission.js";
import { until } from "./support.js";

const SAMPLES = 24;
const SEPARATION_M = 5;
const TIDE = `current = { speed_mps = 0.5, towards_deg = 60 }`;

async function survey(mission, t, skid) {
  const rig = (name, at) =>
    mission.rig(name, null, {
      at,
      skid,
      sensors: [],
      armed: false,
      keys: "autopilot.simulator = true",
    });
  const boats = [await rig("west", WEST_JETTY), await rig("east", EAST_JETTY)];
  for (const boat of boats) {
    await boat.launch().says("it is disarmed");
    await boat.autopilot.handOver();
  }
  const words = ["--connect", mission.url, "--count", "4", "--name", "model", "--state", "models"];
  const models = mission.start("flotilla", "boats", ...words);
  // In stages, since each wait has a limit.
  for (const share of [0.4, 0.7, 0.9]) {
    const areTaken = async () => (await mission.status()).samples >= share * SAMPLES;
    await until("more samples are taken", areTaken, 3000);
  }
  for (const program of [mission.shore, models, ...boats.map((boat) => boat.program)])
    assert.equal(await program.ends(), 0);

  const rows = mission.table("samples.csv");
  assert.ok(rows.length >= SAMPLES);
  assert.equal(new Set(rows.map((row) => row.boat)).size, 6);
  const tracks = JSON.parse(mission.read("out/tracks.geojson")).features;
  const places = tracks.flatMap(({ geometry }) => geometry.coordinates);
  const ofModels = Math.min(...places.map((place) => clearance(toMetres(place))));
  const ofRovers = Math.min(...boats.map(({ autopilot }) => autopilot.leastClearance));
  t.diagnostic(
    `nearest to land: ${ofRovers.toFixed(1)} m for a simulator, ${ofModels.toFixed(1)} m for any track`,
  );
  const closest = JSON.parse(mission.read("out/summary.json")).closest_approach_m;
  t.diagnostic(`closest approach: ${closest} m`);
  assert.ok(closest >= SEPARATION_M);
  assert.ok(Math.min(ofModels, ofRovers) > 0);
  for (const { autopilot, home } of boats) assert.ok(distance(autopilot.position, home) < 10);
}

describe("a mixed fleet", { concurrency: true }, () => {
  for (const skid of [false, true]) {
    for (const [water, faults] of [
      ["calm water", ""],
      ["a tide of 0.5 m/s", TIDE],
    ]) {
      const keys = `max_samples = ${SAMPLES}\nstop_spacing_m = 20\n${faults}`;
      const name = `steered by ${skid ? "skid" : "rudder"} in ${water}`;
      scenario(name, (mission, t) => survey(mission, t, skid), { keys, speed: 1.5, margin: 5 });
    }
  }
});
