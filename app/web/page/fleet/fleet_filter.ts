import { find, make, setText } from "../dom";
import { count } from "../numbers";
import type { Boat } from "../types";
import { stateOf } from "./concerns";

const IN_TROUBLE = "in trouble";
const GROUPS = [
  IN_TROUBLE,
  ..."working,waiting,held,returning,home,no contact,not heard,stranded,lost,dropped".split(","),
];

/** The search box, and the count of each state, which a click makes the only one listed. */
export class FleetFilter {
  readonly search = find<HTMLInputElement>("boat-search");
  private group?: string;
  private readonly buttons = new Map<string, HTMLButtonElement>();

  constructor(redraw: () => void) {
    this.search.oninput = redraw;
    for (const group of GROUPS) {
      const button = find("states").appendChild(make("button"));
      button.dataset.group = group;
      button.onclick = () => {
        this.group = this.group === group ? undefined : group;
        redraw();
      };
      this.buttons.set(group, button);
    }
  }

  /** Shows the counts, and returns the boats that pass. The selected one always does. */
  apply(boats: Boat[], selected?: string): Boat[] {
    const counts = new Map<string, number>();
    const add = (group: string) => counts.set(group, (counts.get(group) ?? 0) + 1);
    for (const boat of boats) {
      add(stateOf(boat));
      if (boat.concern) add(IN_TROUBLE);
    }
    for (const [group, button] of this.buttons) {
      button.hidden = !counts.has(group) && group !== this.group;
      button.ariaPressed = `${group === this.group}`;
      setText(button, `${count(counts.get(group) ?? 0)} ${group}`);
    }
    const { group } = this;
    const wanted = this.search.value.trim().toLowerCase();
    const isInGroup = (boat: Boat) =>
      !group || (group === IN_TROUBLE ? boat.concern : stateOf(boat) === group);
    const matches = (boat: Boat) =>
      !wanted ||
      `${boat.name} ${stateOf(boat)} ${boat.concern ?? ""}`.toLowerCase().includes(wanted);
    return boats.filter((boat) => boat.name === selected || (isInGroup(boat) && matches(boat)));
  }
}
