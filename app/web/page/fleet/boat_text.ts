import { batteryShare } from "../map/draw_fleet";
import type { History } from "../history";
import { duration } from "../numbers";
import type { Boat } from "../types";

/** A report from before the coordinator's restart says nothing of the battery now. */
export const batteryText = (boat: Boat, history: History) =>
  boat.unheard && boat.silence ? "?" : `${(100 * batteryShare(boat, history)).toFixed(0)}%`;

export const heardText = ({ unheard, silent_s }: Boat) =>
  unheard || silent_s === undefined ? "–" : duration(silent_s);
