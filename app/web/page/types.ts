// What the program sends: see data/page_json.cpp. Positions are metres east and north.

/** x, y, x, y, ... */
export type FlatPath = number[];

export interface Point {
  x: number;
  y: number;
}

export interface Parameter {
  name: string;
  unit: string;
}

export interface ScheduledFault {
  time_s: number;
  /** Null if it never heals. */
  end_s: number | null;
  target: string;
  text: string;
}

export interface FaultKind {
  name: string;
  lasts: boolean;
  size: number;
  min_size: number;
  max_size: number;
  size_meaning: string;
  suits_coordinator: boolean;
}

export interface Radio extends Point {
  range_m: number;
}

export interface Overlay {
  name: string;
  lines: FlatPath[];
  points: (Point & { label: string })[];
  /** Where given, it is drawn only on that parameter's maps, and only from that time on. */
  parameter?: number;
  from_s?: number;
}

export interface Setting {
  title: string;
  headline: string;
  ground: "water" | "land" | "area";
  /** What a report concludes. */
  findings?: unknown;
  bounds: [west: number, south: number, east: number, north: number];
  water: FlatPath[];
  keep_out: FlatPath[];
  graticule?: { steps: number; lon: number[]; lat: number[] };
  parameters: Parameter[];
  facts: [label: string, value: string][];
  overlays: Overlay[];
  mission?: {
    toml: string;
    reserve: number;
    faults: ScheduledFault[];
    fault_kinds: FaultKind[];
    radio?: Radio;
  };
}

export interface Stretch {
  /** Five numbers a point: time, x, y, distance travelled and range left. */
  tracks: { boat: string; points: number[] }[];
  samples: [boat: string, time_s: number, x: number, y: number, ...values: (number | null)[]][];
  /** The last two are the boat's state and trouble after the event, where it sets them. */
  events: [
    time_s: number,
    kind: string,
    boat: string,
    reason: string,
    state: string | null,
    trouble: string | null,
  ][];
  /** Changes to the planner's partition, in order. A boat with no places has no region. */
  regions: [time_s: number, boat: string, places: FlatPath][];
}

export interface Grid {
  west: number;
  north: number;
  cell_m: number;
  columns: number;
  rows: number;
  /** The start and end of each run of water cells. */
  runs: number[];
}

export interface PackedLayer {
  low: number;
  high: number;
  steps: string;
}

export interface Layers {
  readings: number;
  mean_sd: number;
  score?: { r2: number | null; rmse: number | null };
  mean: PackedLayer | null;
  sd: PackedLayer | null;
  truth: PackedLayer | null;
  extra?: { name: string; unit: string; layer: PackedLayer | null }[];
}

export interface Frame {
  time_s: number;
  samples: number;
  grid?: number;
  parameters: Layers[];
}

export interface Maps {
  grids: Grid[];
  frames: Frame[];
  /** Why readings were kept out of the maps, by the sample's place in order of arrival. */
  flags: Record<number, string | undefined>;
}

/** Why a boat's last report may no longer be true. */
export interface Silence {
  state: "no contact" | "not heard";
  cause: string;
  expected: boolean;
}

export interface Boat extends Point {
  name: string;
  state: string;
  heading_rad: number;
  range_left_m: number;
  travelled_m: number;
  samples: number;
  /** Not known in a replay. */
  silent_s?: number;
  holds_water: boolean;
  trouble: string;
  route: FlatPath;
  // Those of the status, where they are true.
  real?: true;
  unheard?: true;
  recalled?: true;
  held?: true;
  exhausted?: true;
  recharging?: true;
  lacks_zones?: true;
  // The page's own judgements.
  silence?: Silence;
  concern?: string;
}

export interface Zone {
  name: string;
  ring: FlatPath;
  /** Of a priority area. Without it, boats keep out. */
  weight?: number;
}

/** Those of one kind that began together. A target is a name, a pattern, or empty for all. */
export interface ActiveFault {
  kind: string;
  targets: string[];
  size: number;
  from_s: number;
  left_s: number | null;
}

export interface Progress {
  share: number;
  left_s: number;
  limit: "range" | "samples" | "duration" | "return";
  may_end_sooner: boolean;
}

export interface Fleet {
  stage: string;
  time_s: number;
  time_scale: number;
  storage_failure: string;
  /** On the wall clock, as is a boat's silence. */
  heartbeat_s: number;
  progress: Progress | null;
  zones: Zone[];
  faults: ActiveFault[];
  boats: Boat[];
}

/** What is fixed for one run of the server. */
export interface Served {
  run: string;
  setting: Setting;
  until_home: boolean;
  coordinator_is_simulated: boolean;
  basemap: boolean;
}

export interface Ending {
  finished: boolean;
  time_s: number;
  still_out: { name: string; state: string }[];
  folder: string;
  /** Null until the outputs are written. */
  summary: string | null;
  /** Whether the server stays, to offer the files. */
  serving: boolean;
  files: { name: string; bytes: number }[];
}

export interface News {
  run: string;
  /** Once the coordinator has stopped, `end` takes its place. */
  fleet: Fleet | null;
  end: Ending | null;
  history: Stretch[];
  next: number;
  more: boolean;
  maps: number;
  maps_are_final: boolean;
}

export interface Report {
  setting: Setting;
  history: Stretch;
  maps: Maps;
  end_s: number;
}
