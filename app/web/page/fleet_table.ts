import { find, make, setText } from "./dom";
import { batteryShare, isOut } from "./draw_fleet";
import type { History } from "./history";
import { LongList } from "./long_list";
import { distance } from "./numbers";
import type { Boat } from "./types";

interface Column {
  title: string;
  key: (boat: Boat) => string | number;
  text: (boat: Boat) => string;
}

const stateOf = (boat: Boat) => (boat.trouble && !isOut(boat) ? "trouble" : boat.state);
const silence = ({ silent_s = 0 }: Boat) =>
  silent_s < 100 ? `${silent_s.toFixed(0)} s` : `${(silent_s / 60).toFixed(0)} min`;
const byName = new Intl.Collator("en", { numeric: true });

export class FleetTable {
  private readonly columns: Column[];
  private readonly list: LongList<Boat>;
  private order = { column: 0, sign: 1 };
  private selected?: string;

  constructor(
    private readonly history: History,
    live: boolean,
    redraw: () => void,
    select: (boat: Boat) => void,
  ) {
    const battery = (boat: Boat) => batteryShare(boat, history);
    this.columns = [
      { title: "Boat", key: (boat) => boat.name, text: (boat) => boat.name },
      { title: "State", key: stateOf, text: stateOf },
      { title: "Battery", key: battery, text: (boat) => `${(100 * battery(boat)).toFixed(0)}%` },
      { title: "Sailed", key: (b) => b.travelled_m, text: (b) => distance(b.travelled_m) },
      { title: "Samples", key: (boat) => boat.samples, text: (boat) => `${boat.samples}` },
    ];
    if (live) this.columns.push({ title: "Heard", key: (b) => b.silent_s ?? 0, text: silence });
    this.columns.forEach(({ title }, column) => {
      const header = make("span", "", make("button", "", title));
      header.role = "columnheader";
      header.onclick = () => {
        this.order = { column, sign: column === this.order.column ? -this.order.sign : 1 };
        redraw();
      };
      find("fleet-head").append(header);
    });
    const makeRow = () => {
      const cells = this.columns.map(() => Object.assign(make("span"), { role: "cell" }));
      return Object.assign(make("div", "row", ...cells), { role: "row" });
    };
    const fillRow = (row: HTMLElement, boat: Boat) => this.fill(row, boat);
    this.list = new LongList(find("fleet"), find("fleet-rows"), 30, makeRow, fillRow, select);
  }

  show(boats: Boat[], selected?: string): void {
    const { column, sign } = this.order;
    const { key } = this.columns[column];
    const compare = (a: string | number, b: string | number) =>
      typeof a === "number" ? a - (b as number) : byName.compare(a, b as string);
    [...find("fleet-head").children].forEach((header, i) => {
      header.ariaSort = i !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.selected = selected;
    find("no-boats").hidden = boats.length > 0;
    this.list.show([...boats].sort((a, b) => sign * compare(key(a), key(b))));
  }

  private fill(row: HTMLElement, boat: Boat): void {
    this.columns.forEach(({ text }, i) => setText(row.children[i], text(boat)));
    row.dataset.state = stateOf(boat);
    row.title = boat.trouble ? `${boat.name}: ${boat.trouble}` : boat.name;
    row.classList.toggle("selected", boat.name === this.selected);
    row.style.setProperty("--boat", this.history.ofBoat(boat.name).colour);
    row.style.setProperty("--battery", `${100 * batteryShare(boat, this.history)}%`);
  }
}
