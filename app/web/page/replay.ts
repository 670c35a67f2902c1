import { Dashboard } from "./dashboard";
import { announce, find, make, setText } from "./dom";
import { clamp, clock } from "./numbers";
import { ExportedMaps } from "./report/exported_maps";
import { type Findings, findingsOf, type Outage } from "./report/findings";
import { showScores } from "./report/scores";
import { showSummary } from "./report/summary";
import { marksOf, outageText, showMarks } from "./report/timeline";
import type { Maps, Report } from "./types";

const REPLAY_S = 30;

export interface Replay extends Report {
  /** Null unless the mission's maps were made for a chosen time. */
  exported: Maps | null;
}

function showOutage(outages: Outage[], time_s: number): void {
  const outage = outages.find((one) => one.from_s <= time_s && time_s < (one.until_s ?? Infinity));
  announce("outage", outage ? `${outageText(outage)}. No boat gets new orders.` : "");
}

export function showReport(report: Replay): void {
  const { setting } = report;
  const findings = findingsOf(setting) as Findings;
  showSummary(findings.summary, setting);
  find("map-frame").append(Object.assign(make("p", "banner"), { id: "outage", role: "status" }));
  const dashboard = new Dashboard(setting, false);
  const { history } = dashboard;
  history.add([report.history]);
  const exported =
    report.exported && new ExportedMaps(report.maps, report.exported, setting.overlays);
  const opening_s = exported?.time_s ?? findings.failed_at_s;
  const lastEvent_s = report.history.events.reduce((last, [time_s]) => Math.max(last, time_s), 0);
  const start_s = Math.floor(Math.min(opening_s ?? 0, 0));
  const end_s = Math.ceil(Math.max(report.end_s, history.end_s(), lastEvent_s, opening_s ?? 0, 1));

  const slider = find<HTMLInputElement>("slider");
  const button = find("play");
  let now_s = end_s;
  let animation = 0;
  const seek = (time_s: number) => {
    now_s = clamp(time_s, start_s, end_s);
    slider.valueAsNumber = now_s;
    slider.ariaValueText = clock(now_s);
    setText(find("replay-time"), `${clock(now_s)} / ${clock(end_s)}`);
    showOutage(findings.outages, now_s);
    dashboard.maps = exported?.mapsAt(now_s) ?? report.maps;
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
    if (now_s >= end_s) seek(start_s);
    setText(button, "Pause");
    advance(performance.now());
  };
  slider.min = `${start_s}`;
  slider.max = `${end_s}`;
  slider.oninput = () => {
    pause();
    seek(slider.valueAsNumber);
  };
  const goTo = ({ time_s, boat }: { time_s: number; boat?: string }) => {
    pause();
    dashboard.select(boat);
    seek(time_s);
  };
  dashboard.onPickEvent = goTo;
  dashboard.onDrawn = () => showScores(findings, now_s);
  const marks = marksOf(history.events, setting.mission?.faults ?? [], findings);
  if (exported) marks.push({ kind: "pin", time_s: exported.time_s, text: "The exported maps" });
  showMarks(marks, start_s, end_s, goTo);
  seek(opening_s ?? end_s);
}
