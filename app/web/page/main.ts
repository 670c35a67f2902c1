import type { Dashboard } from "./dashboard";
import { find } from "./dom";
import { followMission } from "./live";
import { type Replay, showReport } from "./replay";
import type { SummaryReport } from "./report/findings";
import { offerPictures } from "./report/pictures";
import { showSummaryReport } from "./report/summary";

document.addEventListener("flotilla:ready", (event) => {
  offerPictures((event as CustomEvent<Dashboard>).detail);
});

const report = JSON.parse(find("report").textContent || "null") as Replay | SummaryReport | null;
if (!report) void followMission();
else if ("setting" in report) showReport(report);
else showSummaryReport(report);
