import type { Maps, Overlay } from "../types";

/**
 * The maps of `export --time-s`. They rest on all the readings, unlike the replay's own, so they
 * and their overlays stand in for those at that one moment.
 */
export class ExportedMaps {
  readonly time_s: number;
  private readonly merged: Maps;
  private readonly overlays: Overlay[];

  constructor(
    private readonly replay: Maps,
    exported: Maps,
    overlays: Overlay[],
  ) {
    const frame = { ...exported.frames[0], grid: replay.grids.length };
    this.time_s = frame.time_s;
    this.overlays = overlays.filter(({ from_s }) => from_s === frame.time_s);
    this.merged = {
      ...replay,
      grids: [...replay.grids, ...exported.grids],
      frames: [...replay.frames, frame].sort((a, b) => a.time_s - b.time_s),
    };
  }

  /** Also shows or hides their overlays. */
  mapsAt(time_s: number): Maps {
    const isNow = time_s === this.time_s;
    for (const overlay of this.overlays) overlay.from_s = isNow ? time_s : Infinity;
    return isNow ? this.merged : this.replay;
  }
}
