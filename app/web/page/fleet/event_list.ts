import { find, make, setText } from "../dom";
import type { MissionEvent } from "../history";
import { LongList } from "./long_list";
import { clock, countWhile } from "../numbers";

const ROW_HEIGHT_PX = 40;
const ALARMS = new Set(["lost", "trouble", "dropped", "fault", "failed", "storage-failed"]);

export const isAlarm = (event: MissionEvent) => ALARMS.has(event.kind);

const headline = ({ boat, kind }: MissionEvent) => (boat ? `${boat} ${kind}` : kind);

function fill(row: HTMLElement, event: MissionEvent, now_s: number): void {
  const texts = [clock(event.time_s), headline(event), event.reason];
  row.querySelectorAll("time, b, span").forEach((part, i) => setText(part, texts[i]));
  row.title = event.reason;
  row.classList.toggle("alarm", isAlarm(event));
  row.classList.toggle("later", event.time_s > now_s);
}

/** The timeline, latest first. A replay also lists what is still to come, more faintly. */
export class EventList {
  private readonly list: LongList<MissionEvent>;
  private readonly filter = find<HTMLInputElement>("event-filter");
  private now_s = Infinity;
  private picked_s?: number;

  constructor(redraw: () => void, onPick: (event: MissionEvent) => void) {
    const makeRow = () =>
      make("div", "event", make("time"), make("p", "", make("b"), " ", make("span")));
    const fillRow = (row: HTMLElement, event: MissionEvent) => fill(row, event, this.now_s);
    const pick = (event: MissionEvent) => {
      this.picked_s = event.time_s;
      onPick(event);
    };
    this.list = new LongList(
      find("events"),
      find("event-rows"),
      ROW_HEIGHT_PX,
      makeRow,
      fillRow,
      pick,
    );
    this.filter.oninput = redraw;
  }

  show(events: MissionEvent[], now_s: number): void {
    const wanted = this.filter.value.trim().toLowerCase();
    const matches = (event: MissionEvent) =>
      !wanted || `${headline(event)} ${event.reason}`.toLowerCase().includes(wanted);
    const listed = events.filter(matches).reverse();
    const isReplay = document.body.dataset.mode === "replay";
    const hasMoved = isReplay && now_s !== this.now_s && now_s !== this.picked_s;
    if (isReplay) this.now_s = now_s;
    this.list.show(listed);
    if (hasMoved) this.follow(listed);
  }

  /** Puts the latest event so far at the top, under one that is still to come. */
  private follow(listed: MissionEvent[]): void {
    const later = countWhile(listed.length, (i) => listed[i].time_s > this.now_s);
    this.picked_s = undefined;
    find("events").scrollTop = (later - 1) * ROW_HEIGHT_PX;
    this.list.show(listed);
  }
}
