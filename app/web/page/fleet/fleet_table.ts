import { announce, blankCanvas, find, make, setText } from "../dom";
import { batteryShare } from "../map/draw_fleet";
import { batteryText, heardText } from "./boat_text";
import { stateOf } from "./concerns";
import { FleetFilter } from "./fleet_filter";
import type { History } from "../history";
import { LongList } from "./long_list";
import { distance } from "../numbers";
import type { Boat } from "../types";

interface Column {
  title: string;
  key: (boat: Boat) => string | number;
  text: (boat: Boat) => string;
}

// As in side.css.
const ROW_PX = 30;
const LINE_PX = 16;
const PADDING_PX = 30;
const COLOUR_KEY_PX = 18;
/** Words wrap short of the edge. */
const RAGGED_SHARE = 0.88;

const byName = new Intl.Collator("en", { numeric: true });

/** Boats in trouble come first. A long name, and the cause of trouble, get lines of their own. */
export class FleetTable {
  private readonly columns: Column[];
  private readonly list: LongList<Boat>;
  private readonly filter: FleetFilter;
  private order = { column: 0, sign: 1 };
  private selected?: string;
  private listed: Boat[] = [];
  /** Each name's place in natural order, which is too slow to work out at every update. */
  private ranks = new Map<string, number>();
  private readonly ruler = blankCanvas(1, 1);
  private readonly textWidths_px = new Map<string, number>();
  private room_px = { name: 0, row: 0 };

  constructor(
    private readonly history: History,
    live: boolean,
    redraw: () => void,
    pick: (boat: Boat, toggles: boolean) => void,
  ) {
    this.columns = [
      { title: "Name", key: (boat) => this.ranks.get(boat.name) ?? 0, text: (boat) => boat.name },
      { title: "State", key: stateOf, text: stateOf },
      {
        title: "Battery",
        key: (boat) => batteryShare(boat, history),
        text: (boat) => batteryText(boat, history),
      },
      { title: "Track", key: (b) => b.travelled_m, text: (b) => distance(b.travelled_m) },
      { title: "Samples", key: (boat) => boat.samples, text: (boat) => `${boat.samples}` },
    ];
    if (live) this.columns.push({ title: "Heard", key: (b) => b.silent_s ?? 0, text: heardText });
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
      const cells = [...this.columns.map(() => make("span")), make("small")];
      for (const cell of cells) cell.role = "cell";
      return Object.assign(make("div", "row", ...cells), { role: "row" });
    };
    this.list = new LongList(
      find("fleet"),
      find("fleet-rows"),
      (boat) => this.heightOf(boat),
      makeRow,
      (row, boat) => this.fill(row, boat),
      (boat) => pick(boat, true),
      (boat) => boat.name,
    );
    this.filter = new FleetFilter(redraw);
    this.filter.search.onkeydown = ({ key }) => {
      const best = key === "Enter" && this.bestMatch();
      if (best) pick(best, false);
    };
    this.ruler.font = `12.5px ${getComputedStyle(document.body).fontFamily}`;
  }

  show(boats: Boat[], selected?: string): void {
    const { column, sign } = this.order;
    const headers = [...find("fleet-head").children];
    headers.forEach((header, i) => {
      header.ariaSort = i !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    if (boats.some(({ name }) => !this.ranks.has(name))) {
      const names = boats.map(({ name }) => name).sort((a, b) => byName.compare(a, b));
      this.ranks = new Map(names.map((name, rank) => [name, rank]));
    }
    const isNewlySelected = selected !== this.selected;
    this.selected = selected;
    this.listed = this.sorted(this.filter.apply(boats, selected));
    const nobody = boats.length ? "No boat matches." : "No boat has joined yet.";
    announce("no-boats", this.listed.length ? "" : nobody);
    this.room_px = { name: headers[0].clientWidth, row: find("fleet").clientWidth - PADDING_PX };
    this.list.show(this.listed);
    if (isNewlySelected) this.list.reveal(this.listed.findIndex(({ name }) => name === selected));
  }

  private sorted(boats: Boat[]): Boat[] {
    const { column, sign } = this.order;
    const { key } = this.columns[column];
    return boats
      .map((boat) => ({ boat, key: key(boat), calm: boat.concern ? 0 : 1 }))
      .sort((a, b) => a.calm - b.calm || (a.key < b.key ? -sign : a.key > b.key ? sign : 0))
      .map(({ boat }) => boat);
  }

  private bestMatch(): Boat | undefined {
    const wanted = this.filter.search.value.trim().toLowerCase();
    return (
      this.listed.find(({ name }) => name.toLowerCase() === wanted) ??
      this.listed.find(({ name }) => name.toLowerCase().includes(wanted))
    );
  }

  private widthOf(text: string): number {
    const width_px = this.textWidths_px.get(text) ?? this.ruler.measureText(text).width;
    this.textWidths_px.set(text, width_px);
    return width_px;
  }

  private linesFor(text: string): number {
    return Math.ceil(this.widthOf(text) / Math.max(RAGGED_SHARE * this.room_px.row, 1));
  }

  private hasLongName({ name }: Boat): boolean {
    return this.widthOf(name) + COLOUR_KEY_PX > this.room_px.name;
  }

  private heightOf(boat: Boat): number {
    if (this.room_px.row <= 0) return ROW_PX;
    const nameLines = this.hasLongName(boat) ? this.linesFor(boat.name) : 0;
    return ROW_PX + LINE_PX * (nameLines + (boat.concern ? this.linesFor(boat.concern) : 0));
  }

  private fill(row: HTMLElement, boat: Boat): void {
    this.columns.forEach(({ text }, i) => setText(row.children[i], text(boat)));
    setText(row.children[this.columns.length], boat.concern ?? "");
    row.dataset.state = stateOf(boat);
    row.title = boat.name;
    row.classList.toggle("selected", boat.name === this.selected);
    row.classList.toggle("troubled", !!boat.concern);
    row.classList.toggle("stale", !!boat.silence || boat.state === "lost");
    row.classList.toggle("long", this.hasLongName(boat));
    row.style.setProperty("--boat", this.history.ofBoat(boat.name).colour);
    const share = batteryText(boat, this.history) === "?" ? 0 : batteryShare(boat, this.history);
    row.style.setProperty("--battery", `${100 * share}%`);
  }
}
