import { find, make, setText } from "./dom";
import type { MissionEvent } from "./history";
import { LongList } from "./long_list";
import { clock } from "./numbers";

const ALARMS = new Set(["lost", "trouble", "dropped", "fault", "failed", "storage-failed"]);

export const isAlarm = (event: MissionEvent) => ALARMS.has(event.kind);

const headline = ({ boat, kind }: MissionEvent) => (boat ? `${boat} ${kind}` : kind);

function fill(row: HTMLElement, event: MissionEvent): void {
  const texts = [clock(event.time_s), headline(event), event.reason];
  row.querySelectorAll("time, b, span").forEach((part, i) => setText(part, texts[i]));
  row.title = event.reason;
  row.classList.toggle("alarm", isAlarm(event));
}

/** The timeline up to the present, latest first. */
export class EventList {
  private readonly list: LongList<MissionEvent>;
  private readonly filter = find<HTMLInputElement>("event-filter");

  constructor(redraw: () => void, onPick: (event: MissionEvent) => void) {
    const makeRow = () =>
      make("div", "event", make("time"), make("p", "", make("b"), " ", make("span")));
    this.list = new LongList(find("events"), find("event-rows"), 40, makeRow, fill, onPick);
    this.filter.oninput = redraw;
  }

  show(events: MissionEvent[], now_s: number): void {
    const wanted = this.filter.value.trim().toLowerCase();
    const matches = (event: MissionEvent) =>
      !wanted || `${headline(event)} ${event.reason}`.toLowerCase().includes(wanted);
    this.list.show(events.filter((event) => event.time_s <= now_s && matches(event)).reverse());
  }
}
