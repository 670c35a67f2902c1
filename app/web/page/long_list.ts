import { clamp } from "./numbers";

/** A scrolling list of rows of one height, of which only those in sight exist. */
export class LongList<Item> {
  private items: Item[] = [];
  private readonly rows: HTMLElement[] = [];

  constructor(
    private readonly scroller: HTMLElement,
    private readonly body: HTMLElement,
    private readonly rowHeight_px: number,
    private readonly makeRow: () => HTMLElement,
    private readonly fillRow: (row: HTMLElement, item: Item) => void,
    private readonly onPick: (item: Item) => void,
  ) {
    scroller.onscroll = () => this.show(this.items);
  }

  show(items: Item[]): void {
    this.items = items;
    this.body.style.height = `${items.length * this.rowHeight_px}px`;
    const wanted = Math.ceil(this.scroller.clientHeight / this.rowHeight_px) + 4;
    const top = Math.floor(this.scroller.scrollTop / this.rowHeight_px) - 2;
    const first = clamp(top, 0, Math.max(items.length - wanted, 0));
    const inSight = items.slice(first, first + wanted);
    for (const row of this.rows.splice(inSight.length)) row.remove();
    inSight.forEach((item, i) => {
      // Rows are kept, or one that was replaced between press and release would miss its click.
      const row = (this.rows[i] ??= this.body.appendChild(this.makeRow()));
      row.style.top = `${(first + i) * this.rowHeight_px}px`;
      row.style.height = `${this.rowHeight_px}px`;
      row.tabIndex = 0;
      row.onclick = () => this.onPick(item);
      row.onkeydown = ({ key }) => void (key === "Enter" && this.onPick(item));
      this.fillRow(row, item);
    });
  }
}
