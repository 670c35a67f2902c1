import { clamp, countWhile } from "../numbers";

const SPARE_ROWS = 2;

/**
 * A scrolling list, of which only the rows in sight exist. Tab and the arrows go from row to row,
 * and Home and End to either end, past which Tab leaves the list.
 */
export class LongList<Item> {
  private items: Item[] = [];
  /** Where each row starts, and then where the last one ends. */
  private tops_px = [0];
  /** A row stays with its item, so that the focus and a click do too when the order changes. */
  private rows = new Map<unknown, HTMLElement>();
  private focused = -1;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly body: HTMLElement,
    private readonly height_px: number | ((item: Item) => number),
    private readonly makeRow: () => HTMLElement,
    private readonly fillRow: (row: HTMLElement, item: Item) => void,
    private readonly onPick: (item: Item) => void,
    private readonly keyOf: (item: Item) => unknown = (item) => item,
  ) {
    scroller.onscroll = () => this.render();
  }

  show(items: Item[]): void {
    const { height_px } = this;
    this.items = items;
    this.tops_px = [0];
    items.forEach((item, i) => {
      const own_px = typeof height_px === "number" ? height_px : height_px(item);
      this.tops_px.push(this.tops_px[i] + own_px);
    });
    this.body.style.height = `${this.tops_px[items.length]}px`;
    this.render();
  }

  /** Scrolls as little as will bring that row into sight. */
  reveal(index: number): void {
    const { scroller, tops_px } = this;
    if (index < 0) return;
    const heading_px = scroller.firstElementChild === this.body ? 0 : this.body.offsetTop;
    const lowest_px = heading_px + tops_px[index + 1] - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest_px), tops_px[index]);
    this.render();
  }

  private indexAt(y_px: number): number {
    return countWhile(this.items.length, (i) => this.tops_px[i + 1] <= y_px);
  }

  /** Those in sight, and the one with the focus wherever it is. */
  private wantedIndices(): number[] {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(this.indexAt(scrollTop) - SPARE_ROWS, 0);
    const end = Math.min(this.indexAt(scrollTop + clientHeight) + SPARE_ROWS, this.items.length);
    const indices = new Set(Array.from({ length: end - first }, (_, i) => first + i));
    const focus = [...this.rows].find(([, row]) => row === document.activeElement);
    this.focused = focus ? this.items.findIndex((item) => this.keyOf(item) === focus[0]) : -1;
    if (this.focused >= 0) indices.add(this.focused);
    return [...indices].sort((a, b) => a - b);
  }

  private render(): void {
    const indices = this.wantedIndices();
    const keys = indices.map((index) => this.keyOf(this.items[index]));
    for (const [key, row] of this.rows) if (!keys.includes(key)) row.remove();
    this.rows = new Map(keys.map((key) => [key, this.rows.get(key) ?? this.makeRow()]));
    const rows = [...this.rows.values()];
    // To move the row that has the focus would take the focus from it, so the rest go round it.
    const pivot = Math.max(indices.indexOf(this.focused), 0);
    if (rows.some((row, i) => this.body.children[i] !== row)) {
      if (!rows[pivot].isConnected) this.body.append(rows[pivot]);
      rows[pivot].before(...rows.slice(0, pivot));
      rows[pivot].after(...rows.slice(pivot + 1));
    }
    rows.forEach((row, i) => this.place(row, indices[i]));
  }

  private place(row: HTMLElement, index: number): void {
    const item = this.items[index];
    row.style.top = `${this.tops_px[index]}px`;
    row.style.height = `${this.tops_px[index + 1] - this.tops_px[index]}px`;
    row.tabIndex = 0;
    row.onclick = () => this.onPick(item);
    row.onkeydown = (event) => {
      const next = this.indexAfter(event, index);
      if (next !== undefined) this.focus(next);
      else if (event.key === "Enter" || event.key === " ") this.onPick(item);
      else return;
      event.preventDefault();
    };
    this.fillRow(row, item);
  }

  private indexAfter({ key, shiftKey }: KeyboardEvent, index: number): number | undefined {
    const last = this.items.length - 1;
    if (key === "Tab") {
      const next = index + (shiftKey ? -1 : 1);
      return next < 0 || next > last ? undefined : next;
    }
    const page = (sign: number) =>
      this.indexAt(this.tops_px[index] + sign * this.scroller.clientHeight);
    const targets: Record<string, number | undefined> = {
      ArrowUp: index - 1,
      ArrowDown: index + 1,
      PageUp: page(-1),
      PageDown: page(1),
      Home: 0,
      End: last,
    };
    const next = targets[key];
    return next === undefined ? undefined : clamp(next, 0, last);
  }

  private focus(index: number): void {
    this.reveal(index);
    this.rows.get(this.keyOf(this.items[index]))?.focus();
  }
}
