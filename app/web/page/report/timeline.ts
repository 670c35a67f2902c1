import { find, make } from "../dom";
import { isAlarm } from "../fleet/event_list";
import type { MissionEvent } from "../history";
import { clock } from "../numbers";
import type { ScheduledFault } from "../types";
import type { Findings, Outage } from "./findings";

const MAX_MARKS_OF_A_KIND = 400;

export interface Mark {
  kind: "band" | "outage" | "tick" | "pin";
  time_s: number;
  /** Only a band or an outage has one. It is null if that never ends. */
  until_s?: number | null;
  boat?: string;
  text: string;
}

export function outageText({ from_s, until_s, cause }: Outage): string {
  const until = until_s === null ? "on" : `to ${clock(until_s)}`;
  return `The coordinator is down from ${clock(from_s)} ${until} (${cause})`;
}

/** A band for each scheduled fault and each outage, and a tick for each alarming event. */
export function marksOf(events: MissionEvent[], faults: ScheduledFault[], found: Findings): Mark[] {
  const kinds: Mark[][] = [
    faults.map(({ time_s, end_s, target, text }) => ({
      kind: "band",
      time_s,
      until_s: end_s,
      boat: target,
      text: `${target || "every boat"} ${text}`,
    })),
    found.outages.map((outage) => ({
      kind: "outage",
      time_s: outage.from_s,
      until_s: outage.until_s,
      text: outageText(outage),
    })),
    events.filter(isAlarm).map(({ time_s, boat, kind, reason }) => ({
      kind: "tick",
      time_s,
      boat,
      text: `${boat} ${kind}: ${reason}`,
    })),
    found.failed_at_s === undefined
      ? []
      : [{ kind: "pin", time_s: found.failed_at_s, text: "The failure" }],
  ];
  return kinds.flatMap((marks) => marks.slice(0, MAX_MARKS_OF_A_KIND));
}

/** Above the slider. They are one stop for Tab, and the arrow keys go from one to the next. */
export function showMarks(
  marks: Mark[],
  start_s: number,
  end_s: number,
  onPick: (mark: Mark) => void,
): void {
  const percent = (span_s: number) => `${(100 * span_s) / (end_s - start_s)}%`;
  const inOrder = marks.filter(({ time_s }) => time_s <= end_s).sort((a, b) => a.time_s - b.time_s);
  const buttons = inOrder.map((mark, i) => {
    const button = make("button", mark.kind);
    button.title = button.ariaLabel = `${clock(mark.time_s)} ${mark.text}`;
    button.tabIndex = i ? -1 : 0;
    button.style.left = percent(mark.time_s - start_s);
    if (mark.until_s !== undefined)
      button.style.width = percent(Math.min(mark.until_s ?? end_s, end_s) - mark.time_s);
    button.onclick = () => onPick(mark);
    button.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || !buttons[i + step]) return;
      event.preventDefault();
      buttons[i + step].focus();
      buttons[i + step].click();
    };
    return button;
  });
  find("marks").append(...buttons);
}
