// The lists of the faults and the areas that are in force, each with the button that ends it.
import { find, make, setText } from "../dom";
import { count, counted, duration } from "../numbers";
import type { ActiveFault, Fleet, Zone } from "../types";
import { literally, onPress, send } from "./commands";

const MAX_LISTED = 200;
/** The longest names still fit in one command. */
const TARGETS_A_COMMAND = 7;

interface Entry {
  key: string;
  title: string;
  detail: string;
  end: () => unknown;
}

/** A row is kept from one update to the next, so that it keeps the focus and gets its click. */
class EntryList {
  private readonly rows = new Map<string, HTMLElement>();

  constructor(
    private readonly id: string,
    private readonly verb: string,
  ) {}

  show(entries: Entry[]): void {
    setText(find(`${this.id}-count`), entries.length ? count(entries.length) : "");
    const listed = new Map(entries.slice(0, MAX_LISTED).map((entry) => [entry.key, entry]));
    for (const [key, row] of this.rows) {
      if (listed.has(key)) continue;
      row.remove();
      this.rows.delete(key);
    }
    for (const { key, title, detail, end } of listed.values()) {
      const row = this.rows.get(key) ?? find(`${this.id}-rows`).appendChild(this.makeRow());
      this.rows.set(key, row);
      const [heading, text, button] = row.querySelectorAll<HTMLElement>("b, span, button");
      setText(heading, title);
      setText(text, detail);
      button.ariaLabel = `${this.verb} ${title}`;
      onPress(button, end);
    }
  }

  private makeRow(): HTMLElement {
    const text = make("div", "", make("b"), make("span"));
    return make("div", "bar", text, make("button", "", this.verb));
  }
}

async function heal({ kind, targets }: ActiveFault, fleet: Fleet): Promise<void> {
  const done = `Ended ${kind}.`;
  const isOnlyOfItsKind = fleet.faults.filter((fault) => fault.kind === kind).length === 1;
  if (isOnlyOfItsKind) return void (await send(["heal", `kind=${kind}`], done));
  // What is not a boat's name is a pattern, from the mission file. None at all means every boat.
  const names = new Set(fleet.boats.map(({ name }) => name));
  const words = targets.map((target) => (names.has(target) ? literally(target) : target || "*"));
  for (let i = 0; i < words.length; i += TARGETS_A_COMMAND) {
    const some = words.slice(i, i + TARGETS_A_COMMAND);
    if (!(await send(["heal", `kind=${kind}`, ...some], done))) return;
  }
}

function faultEntry(fault: ActiveFault, fleet: Fleet): Entry {
  const { kind, targets, size, from_s, left_s } = fault;
  const whom = targets.length > 1 ? counted(targets.length, "boat") : targets[0] || "every boat";
  const lasts = left_s === null ? "until it is ended" : `${duration(left_s)} left`;
  return {
    key: `${kind} ${from_s} ${targets[0]}`,
    title: `${kind} on ${whom}`,
    detail: size ? `size ${size} · ${lasts}` : lasts,
    end: () => heal(fault, fleet),
  };
}

function zoneEntry({ name, weight }: Zone, unaware: number): Entry {
  const news = unaware ? ` · ${counted(unaware, "boat")} yet to hear of the latest` : "";
  return {
    key: name,
    title: name,
    detail: weight === undefined ? `keep out${news}` : `priority, of weight ${weight}`,
    end: () => send(["lift", name], `Lifted ${name}.`),
  };
}

export class InForce {
  private readonly faults = new EntryList("faults", "End");
  private readonly zones = new EntryList("zones", "Lift");

  show(fleet?: Fleet): void {
    const unaware = fleet?.boats.filter((boat) => boat.lacks_zones).length ?? 0;
    this.faults.show(fleet?.faults.map((fault) => faultEntry(fault, fleet)) ?? []);
    this.zones.show(fleet?.zones.map((zone) => zoneEntry(zone, unaware)) ?? []);
  }
}
