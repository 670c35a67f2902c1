// ArduPilot's own simulator follows an exported route by itself.
import assert from "node:assert/strict";
import { toDegrees, WEST_JETTY } from "./lake.js";
import { scenario } from "./mission.js";
import { until } from "./support.js";

scenario(
  "an exported route is sailed at its speed, through water",
  async (mission, t) => {
    const settings = ["max_samples=3", `fleet.launch=[[${toDegrees(WEST_JETTY)}]]`];
    const run = ["run", "mission.toml", "--boats", "1", "--out", "rehearsal"];
    for (const words of [
      [...run, ...settings.flatMap((setting) => ["--set", setting])],
      ["export", "rehearsal", "--routes"],
    ]) {
      assert.equal(await mission.start("flotilla", ...words).ends(), 0);
    }
    const text = mission.read("rehearsal/routes/boat-1.waypoints");
    const lines = text.trim().split("\n").slice(1);
    const rows = lines.map((line) => line.split("\t").slice(2, 10).map(Number));

    const autopilot = await mission.autopilot(WEST_JETTY);
    await autopilot.handOver();
    await autopilot.follow(rows);
    await until("the route is done", () => autopilot.reached.includes(rows.length - 1));
    const { topSpeed, leastClearance } = autopilot;
    t.diagnostic(`${topSpeed.toFixed(2)} m/s at most, ${leastClearance.toFixed(1)} m from land`);
    assert.ok(Math.abs(topSpeed / mission.speed - 1) < 0.2 && leastClearance > 0);
  },
  { speed: 2.5 },
);
