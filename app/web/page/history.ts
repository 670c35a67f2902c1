import { clamp, countWhile } from "./numbers";
import { boatColour } from "./palette";
import type { Boat, FlatPath, Point, ScheduledFault, Stretch } from "./types";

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
}

/** All that one boat has done. */
export class Voyage {
  readonly fixes: Fix[] = [];
  readonly sampleTimes: number[] = [];
  fullRange_m = 1;

  constructor(readonly colour: string) {}

  add(points: number[]): void {
    for (let i = 0; i < points.length; i += 5) {
      const [time_s, x, y, travelled_m, range_left_m] = points.slice(i, i + 5);
      const last_s = this.fixes[this.fixes.length - 1]?.time_s ?? time_s;
      this.fixes.push({ time_s: Math.max(time_s, last_s), x, y, travelled_m, range_left_m });
      this.fullRange_m = Math.max(this.fullRange_m, range_left_m);
    }
  }

  fixesBy(time_s: number): number {
    return countWhile(this.fixes.length, (i) => this.fixes[i].time_s <= time_s);
  }

  /** There must be a fix. */
  at(time_s: number): Fix & { heading_rad: number } {
    const next = Math.min(Math.max(this.fixesBy(time_s), 1), this.fixes.length - 1);
    const [from, to] = [this.fixes[Math.max(next - 1, 0)], this.fixes[next]];
    const share = clamp((time_s - from.time_s) / (to.time_s - from.time_s || 1), 0, 1);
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

/** What the event log has said of a boat. */
class Standing {
  phase = "working";
  lost = false;
  dropped = false;
  trouble = "";

  hear({ kind, reason }: MissionEvent): void {
    if (kind === "lost") this.lost = true;
    if (kind === "dropped") this.dropped = true;
    if (kind === "resumed") this.dropped = false;
    if (kind === "trouble") this.trouble = reason;
    if (kind === "recovered") this.trouble = "";
    if (kind === "home") this.phase = "home";
    if ((kind === "retired" || kind === "recalled") && this.phase !== "home") {
      this.phase = "returning";
    }
    if (kind === "resumed" || (kind === "rejoined" && !this.lost)) this.phase = "working";
    if (kind === "rejoined") this.lost = false;
  }

  get state(): string {
    return this.dropped ? "dropped" : this.lost ? "lost" : this.phase;
  }
}

/** The mission's record, and the fleet as it was at any time in it. */
export class History {
  readonly samples: Sample[] = [];
  /** In order of time. */
  readonly events: MissionEvent[] = [];
  private readonly voyages = new Map<string, Voyage>();

  constructor(faults: ScheduledFault[]) {
    for (const { time_s, end_s, target, text } of faults) {
      this.events.push({ time_s, kind: "fault", boat: target, reason: `scheduled: ${text}` });
      if (end_s === null || end_s <= time_s) continue;
      this.events.push({ time_s: end_s, kind: "fault over", boat: target, reason: text });
    }
  }

  add(stretches: Stretch[]): void {
    for (const { events, tracks, samples } of stretches) {
      for (const [time_s, kind, boat, reason] of events) {
        this.events.push({ time_s, kind, boat, reason });
      }
      for (const { boat, points } of tracks) this.voyage(boat).add(points);
      for (const [boat, time_s, x, y, ...values] of samples) {
        this.samples.push({ boat, time_s, x, y, values });
        this.voyage(boat).sampleTimes.push(time_s);
      }
    }
    this.events.sort((a, b) => a.time_s - b.time_s);
  }

  voyage(boat: string): Voyage {
    const voyage = this.voyages.get(boat) ?? new Voyage(boatColour(this.voyages.size));
    this.voyages.set(boat, voyage);
    return voyage;
  }

  eventsBy(time_s: number): number {
    return countWhile(this.events.length, (i) => this.events[i].time_s <= time_s);
  }

  /** The last time of which anything is recorded. */
  end_s(): number {
    let end_s = 0;
    for (const { fixes } of this.voyages.values()) {
      end_s = Math.max(end_s, fixes[fixes.length - 1]?.time_s ?? 0);
    }
    return this.samples.reduce((latest, sample) => Math.max(latest, sample.time_s), end_s);
  }

  travelledBy(time_s: number): number {
    let total_m = 0;
    for (const voyage of this.voyages.values()) {
      if (voyage.fixes.length) total_m += voyage.at(time_s).travelled_m;
    }
    return total_m;
  }

  boatsAt(time_s: number): Boat[] {
    const standings = new Map<string, Standing>();
    for (const event of this.events.slice(0, this.eventsBy(time_s))) {
      if (event.kind === "joined") standings.set(event.boat, new Standing());
      standings.get(event.boat)?.hear(event);
    }
    const boats: Boat[] = [];
    for (const [name, standing] of standings) {
      const voyage = this.voyage(name);
      if (!voyage.fixes.length) continue;
      boats.push({
        ...voyage.at(time_s),
        name,
        state: standing.state,
        samples: voyage.samplesBy(time_s),
        holds_water: standing.state === "working" && !standing.trouble,
        trouble: standing.trouble,
        route: voyage.wayToNextStop(time_s),
      });
    }
    return boats;
  }
}
