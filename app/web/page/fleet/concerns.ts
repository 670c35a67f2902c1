// What is wrong with a boat, in words that an operator can act on.
import type { History } from "../history";
import type { Boat, Maps } from "../types";

const RECENT_SAMPLES = 8;
/** One or two may be the water's own surprises. */
const FLAGS_OF_A_BAD_SENSOR = 3;

/** Its state, unless that is too old to be trusted. */
export const stateOf = (boat: Boat) => boat.silence?.state ?? boat.state;

/** A planner may rest a boat anywhere, so one that waits or is held counts as afloat. */
export const isAfloat = ({ state }: Boat) =>
  state !== "home" && state !== "lost" && state !== "dropped";

/** By boat, for those that have lately had too many readings kept out of the maps. */
function sensorConcerns(history: History, { flags, frames }: Maps, time_s: number) {
  const judged = frames[frames.length - 1]?.samples ?? 0;
  const suspects = new Set(Object.keys(flags).map((index) => history.samples[+index]?.boat));
  const concerns = new Map<string, string>();
  for (const boat of suspects) {
    if (!boat) continue;
    const recent = history
      .ofBoat(boat)
      .sampleIndices.filter((index) => index < judged && history.samples[index].time_s <= time_s)
      .slice(-RECENT_SAMPLES);
    const flagged = recent.flatMap((index) => flags[index] ?? []);
    if (flagged.length < FLAGS_OF_A_BAD_SENSOR) continue;
    const causes = [...new Set(flagged.join(" ").match(/(?<=:)[a-z-]+(?= |$)/g))].join(", ");
    const share = `${flagged.length} of its last ${recent.length}`;
    concerns.set(boat, `sensor (${causes}): ${share} samples are flagged`);
  }
  return concerns;
}

function ownConcern({ state, trouble, silence }: Boat): string {
  if (state === "lost") return "silent past its lease; shown where last heard";
  if (silence && !silence.expected) return silence.cause;
  if (state === "stranded") return trouble || "it cannot move, or does not know where it is";
  return trouble;
}

/** Sets each boat's `concern`. */
export function assess(boats: Boat[], history: History, maps: Maps, time_s: number): void {
  const sensors = sensorConcerns(history, maps, time_s);
  for (const boat of boats) {
    const own = ownConcern(boat);
    const sensor = sensors.get(boat.name);
    boat.concern =
      boat.state === "dropped" ? "" : own && sensor ? `${own}; ${sensor}` : own || sensor;
  }
}
