import { announce, find, setText } from "../dom";
import type { History } from "../history";
import { counted, distance } from "../numbers";
import type { Lake } from "../map/shapes";
import type { Boat } from "../types";
import { batteryText, heardText } from "./boat_text";
import { stateOf } from "./concerns";

/** All that is known of the selected boat. */
export function showBoatCard(boat: Boat | undefined, history: History, lake: Lake): void {
  find("boat-card").hidden = !boat;
  if (!boat) return;
  const battery = batteryText(boat, history);
  const facts = [
    boat.real && "real boat",
    stateOf(boat),
    boat.recalled && "recalled",
    boat.recharging && "waiting for a fresh battery",
    battery === "?" ? "battery unknown" : `battery ${battery}, ${distance(boat.range_left_m)}`,
    counted(boat.samples, "sample"),
    boat.silent_s !== undefined && !boat.unheard && `heard ${heardText(boat)} ago`,
    boat.silence?.expected && boat.silence.cause,
    lake.placeName(boat),
  ];
  setText(find("boat-name"), boat.name);
  setText(find("boat-note"), facts.filter(Boolean).join(" · "));
  announce("boat-concern", boat.concern ?? "");
}
