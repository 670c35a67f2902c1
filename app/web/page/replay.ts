import { Dashboard } from "./dashboard";
import { find, make, setText } from "./dom";
import { isAlarm } from "./event_list";
import type { MissionEvent } from "./history";
import { clamp, clock } from "./numbers";
import type { Report, ScheduledFault } from "./types";

const REPLAY_S = 30;
const MAX_MARKS = 400;

/** Above the slider: a tick for each alarming event, and a band for each scheduled fault. */
function markTimeline(events: MissionEvent[], faults: ScheduledFault[], end_s: number): void {
  const add = (kind: string, from_s: number, to_s: number, text: string) => {
    if (from_s > end_s) return;
    const mark = Object.assign(make("i", kind), { title: `${clock(from_s)} ${text}` });
    mark.style.left = `${(100 * from_s) / end_s}%`;
    mark.style.width = `${(100 * (Math.min(to_s, end_s) - from_s)) / end_s}%`;
    find("marks").append(mark);
  };
  for (const { time_s, end_s: over_s, target, text } of faults.slice(0, MAX_MARKS)) {
    add("band", time_s, over_s ?? end_s, `${target} ${text}`);
  }
  for (const { time_s, boat, kind, reason } of events.filter(isAlarm).slice(0, MAX_MARKS)) {
    add("tick", time_s, time_s, `${boat} ${kind}: ${reason}`);
  }
}

export function showReport(report: Report): void {
  const dashboard = new Dashboard(report.setting, false);
  const { history } = dashboard;
  history.add([report.history]);
  dashboard.maps = report.maps;
  const lastEvent_s = report.history.events.reduce((last, [time_s]) => Math.max(last, time_s), 0);
  const end_s = Math.ceil(Math.max(report.end_s, history.end_s(), lastEvent_s, 1));
  markTimeline(history.events, report.setting.mission?.faults ?? [], end_s);

  const slider = find<HTMLInputElement>("slider");
  const button = find("play");
  let now_s = end_s;
  let animation = 0;
  const seek = (time_s: number) => {
    now_s = clamp(time_s, 0, end_s);
    slider.valueAsNumber = now_s;
    slider.ariaValueText = clock(now_s);
    setText(find("replay-time"), `${clock(now_s)} / ${clock(end_s)}`);
    dashboard.show(now_s, history.boatsAt(now_s));
  };
  const pause = () => {
    cancelAnimationFrame(animation);
    animation = 0;
    setText(button, "Play");
  };
  const advance = (from_ms: number) => {
    animation = requestAnimationFrame((to_ms) => {
      seek(now_s + ((to_ms - from_ms) / 1000) * (end_s / REPLAY_S));
      if (now_s < end_s) advance(to_ms);
      else pause();
    });
  };
  button.onclick = () => {
    if (animation) return pause();
    if (now_s >= end_s) seek(0);
    setText(button, "Pause");
    advance(performance.now());
  };
  slider.max = `${end_s}`;
  slider.oninput = () => {
    pause();
    seek(slider.valueAsNumber);
  };
  dashboard.onPickEvent = ({ time_s, boat }) => {
    pause();
    dashboard.select(boat);
    seek(time_s);
  };
  seek(end_s);
}
