import { clamp, countWhile } from "./numbers";
import { boatColour } from "./map/palette";
import type { Boat, FlatPath, Point, Stretch } from "./types";

export interface Fix extends Point {
  time_s: number;
  travelled_m: number;
  range_left_m: number;
}

export interface Sample extends Point {
  boat: string;
  time_s: number;
  values: (number | null)[];
}

export interface MissionEvent {
  time_s: number;
  kind: string;
  boat: string;
  reason: string;
  state: string | null;
  trouble: string | null;
}

/** All that one boat has done. */
export class BoatHistory {
  readonly fixes: Fix[] = [];
  readonly sampleTimes: number[] = [];
  /** Into the mission's samples. */
  readonly sampleIndices: number[] = [];
  fullRange_m = 1;
  private earlierJournals_m = 0;

  constructor(readonly colour: string) {}

  add(points: number[]): void {
    for (let i = 0; i < points.length; i += 5) {
      const time_s = points[i];
      const x = points[i + 1];
      const y = points[i + 2];
      const counted_m = points[i + 3];
      const range_left_m = points[i + 4];
      const last: Fix | undefined = this.fixes[this.fixes.length - 1];
      // A new journal counts from zero again.
      if (last && this.earlierJournals_m + counted_m < last.travelled_m) {
        this.earlierJournals_m = last.travelled_m;
      }
      const travelled_m = this.earlierJournals_m + counted_m;
      const last_s = last?.time_s ?? time_s;
      this.fixes.push({ time_s: Math.max(time_s, last_s), x, y, travelled_m, range_left_m });
      this.fullRange_m = Math.max(this.fullRange_m, range_left_m);
    }
  }

  fixesBy(time_s: number): number {
    return countWhile(this.fixes.length, (i) => this.fixes[i].time_s <= time_s);
  }

  private legAt(time_s: number): { from: Fix; to: Fix; share: number } {
    const next = Math.min(Math.max(this.fixesBy(time_s), 1), this.fixes.length - 1);
    const from = this.fixes[Math.max(next - 1, 0)];
    const to = this.fixes[next];
    return {
      from,
      to,
      share: clamp((time_s - from.time_s) / (to.time_s - from.time_s || 1), 0, 1),
    };
  }

  travelledBy(time_s: number): number {
    if (!this.fixes.length) return 0;
    const { from, to, share } = this.legAt(time_s);
    return from.travelled_m + share * (to.travelled_m - from.travelled_m);
  }

  /** There must be a fix. */
  at(time_s: number): Fix & { heading_rad: number } {
    const { from, to, share } = this.legAt(time_s);
    const blend = (key: keyof Fix) => from[key] + share * (to[key] - from[key]);
    return {
      time_s,
      x: blend("x"),
      y: blend("y"),
      travelled_m: blend("travelled_m"),
      range_left_m: blend("range_left_m"),
      heading_rad: Math.atan2(to.y - from.y, to.x - from.x),
    };
  }

  samplesBy(time_s: number): number {
    return countWhile(this.sampleTimes.length, (i) => this.sampleTimes[i] <= time_s);
  }

  /** Orders are not recorded, so a replay shows the way that the boat took to its next sample. */
  wayToNextStop(time_s: number): FlatPath {
    const stop_s = this.sampleTimes[this.samplesBy(time_s)] ?? Infinity;
    const ahead = this.fixes.slice(this.fixesBy(time_s), this.fixesBy(stop_s));
    return ahead.flatMap((fix) => [fix.x, fix.y]);
  }
}

/** The mission's record, and the fleet as it was at any time in it. */
export class History {
  readonly samples: Sample[] = [];
  /** In order of time. */
  readonly events: MissionEvent[] = [];
  private readonly regions: Stretch["regions"] = [];
  /** As it was last asked for. A live page then applies only the newer changes. */
  private partition = { changes: 0, latest: new Map<string, FlatPath>() };
  private readonly byBoat = new Map<string, BoatHistory>();

  add(stretches: Stretch[]): void {
    for (const { events, tracks, samples, regions } of stretches) {
      for (const region of regions) this.regions.push(region);
      for (const [time_s, kind, boat, reason, state, trouble] of events) {
        this.events.push({ time_s, kind, boat, reason, state, trouble });
      }
      for (const { boat, points } of tracks) this.ofBoat(boat).add(points);
      for (const [boat, time_s, x, y, ...values] of samples) {
        const own = this.ofBoat(boat);
        own.sampleTimes.push(time_s);
        own.sampleIndices.push(this.samples.push({ boat, time_s, x, y, values }) - 1);
      }
    }
    if (stretches.some(({ events }) => events.length))
      this.events.sort((a, b) => a.time_s - b.time_s);
  }

  ofBoat(boat: string): BoatHistory {
    let own = this.byBoat.get(boat);
    if (!own) this.byBoat.set(boat, (own = new BoatHistory(boatColour(this.byBoat.size))));
    return own;
  }

  eventsBy(time_s: number): number {
    return countWhile(this.events.length, (i) => this.events[i].time_s <= time_s);
  }

  /** How many changes the planner had made to its partition by then. */
  regionChangesBy(time_s: number): number {
    return countWhile(this.regions.length, (i) => this.regions[i][0] <= time_s);
  }

  /** The places of each boat's region after so many changes. */
  partitionAfter(changes: number): FlatPath[] {
    if (changes < this.partition.changes) this.partition = { changes: 0, latest: new Map() };
    const { latest } = this.partition;
    for (const [, boat, places] of this.regions.slice(this.partition.changes, changes)) {
      latest.set(boat, places);
    }
    this.partition.changes = changes;
    return [...latest.values()].filter((places) => places.length);
  }

  /** The last time of which anything is recorded. */
  end_s(): number {
    let end_s = 0;
    for (const { fixes } of this.byBoat.values()) {
      end_s = Math.max(end_s, fixes[fixes.length - 1]?.time_s ?? 0);
    }
    return this.samples.reduce((latest, sample) => Math.max(latest, sample.time_s), end_s);
  }

  travelledBy(time_s: number): number {
    let total_m = 0;
    for (const own of this.byBoat.values()) total_m += own.travelledBy(time_s);
    return total_m;
  }

  boatsAt(time_s: number): Boat[] {
    const latest = new Map<string, { state: string; trouble: string }>();
    for (const { boat, state, trouble } of this.events.slice(0, this.eventsBy(time_s))) {
      const before = latest.get(boat) ?? (state ? { state, trouble: "" } : undefined);
      if (!before) continue;
      latest.set(boat, { state: state ?? before.state, trouble: trouble ?? before.trouble });
    }
    const boats: Boat[] = [];
    for (const [name, { state, trouble }] of latest) {
      const own = this.ofBoat(name);
      if (!own.fixes.length) continue;
      boats.push({
        ...own.at(time_s),
        name,
        state,
        samples: own.samplesBy(time_s),
        holds_water: state === "working" && !trouble,
        trouble,
        route: own.wayToNextStop(time_s),
      });
    }
    return boats;
  }
}
