const TIMER_SCRIPT = "onmessage = ({ data }) => setTimeout(() => postMessage(0), data)";

let timer: Worker | undefined;

/** One at a time. A browser slows a hidden page's timers to one a minute, but not a worker's. */
export function sleep(wait_ms: number): Promise<unknown> {
  const script = () => URL.createObjectURL(new Blob([TIMER_SCRIPT], { type: "text/javascript" }));
  const worker = (timer ??= new Worker(script()));
  return new Promise((wake) => {
    worker.onmessage = wake;
    worker.postMessage(wait_ms);
    setTimeout(wake, wait_ms); // In case workers are forbidden.
  });
}
