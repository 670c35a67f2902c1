// Which boats' reports are too old to be taken for the present.
import { isAfloat } from "../fleet/concerns";
import type { History } from "../history";
import type { Boat, Fleet, Point, Radio, Silence } from "../types";

const MISSED_HEARTBEATS = 3;
const SHORTEST_SILENCE_S = 1.5;
/** A boat is last heard a little short of the edge. */
const NEAR_EDGE_SHARE = 0.9;

function isBeyondReach(boat: Boat, radio?: Radio): boolean {
  if (!radio) return false;
  const share = ({ x, y }: Point) => Math.hypot(x - radio.x, y - radio.y) / radio.range_m;
  return share(boat) > NEAR_EDGE_SHARE;
}

function silenceOf(boat: Boat, { heartbeat_s }: Fleet, radio?: Radio): Silence | undefined {
  if (!isAfloat(boat)) return undefined;
  const isLate =
    (boat.silent_s ?? 0) > Math.max(MISSED_HEARTBEATS * heartbeat_s, SHORTEST_SILENCE_S);
  const isAway = isBeyondReach(boat, radio);
  if (boat.unheard) {
    const cause = "not heard since the coordinator restarted; its place is the last one stored";
    return { state: "not heard", cause, expected: isAway || !isLate };
  }
  if (!isLate) return undefined;
  const cause = isAway ? "beyond the radio's reach" : "its heartbeats have stopped";
  return { state: "no contact", cause, expected: isAway };
}

/** Completes the boats of a status from their tracks, and marks those that are silent. */
export function completeBoats(fleet: Fleet, history: History, reserve: number, radio?: Radio) {
  for (const boat of fleet.boats) {
    const track = history.ofBoat(boat.name);
    // A boat's report leaves out its reserve, and its track does not.
    boat.range_left_m += reserve * track.fullRange_m;
    if (boat.unheard && track.fixes.length) {
      // Reports are stored far less often than tracks.
      const { x, y, travelled_m, range_left_m } = track.at(Infinity);
      Object.assign(boat, { x, y, travelled_m, range_left_m, route: [] });
    }
    boat.silence = silenceOf(boat, fleet, radio);
  }
}
