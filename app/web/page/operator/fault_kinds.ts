/** What each kind of fault does, by what it strikes. docs/faults.md says the same. */
export const FAULT_GROUPS: Record<string, Record<string, string>> = {
  Link: {
    loss: "Drops some heartbeats and orders.",
    duplicate: "Repeats some heartbeats and orders.",
    reorder: "Holds each message back for a random time, so that they overtake each other.",
    delay: "Holds each message back for a fixed time.",
    partition: "Cuts the link both ways.",
    "partition-in": "Cuts the link towards the target, which is heard but hears nothing.",
    "partition-out": "Cuts the link from the target, which hears but is not heard.",
  },
  Program: {
    crash: "Kills the program, and restarts it when the fault ends.",
    pause: "Freezes the program, as SIGSTOP does.",
    "power-cut": "A crash that loses whatever was not yet synced to the disk.",
    "clock-jump": "Shifts the wall clock.",
    "clock-drift": "Makes the monotonic clock run fast or slow.",
  },
  Disk: {
    "disk-full": "Writes tear and fail.",
    "disk-wipe": "A crash that loses the boat's journal.",
    "disk-unreadable": "Reads fail, so a restart has to wait.",
    "disk-corrupt": "Each read of the journal has a bit flipped.",
  },
  Hull: {
    "gps-loss": "The boat has no fix.",
    "gps-jump": "The boat's fixes are displaced.",
    "motor-stall": "The boat has no thrust.",
    "battery-drain": "Each metre costs more of the battery.",
    current: "A current that was not forecast. The boat crabs into it, or is swept away.",
  },
  Sensor: {
    "sensor-crash": "Kills the sensor's driver, and restarts it when the fault ends.",
    "sensor-pause": "Freezes the sensor's driver.",
    "sensor-stuck": "The sensor repeats its last reading.",
    "sensor-silent": "The sensor gives no readings.",
    "sensor-spike": "Three readings in ten are too high.",
    "sensor-offset": "Every reading is too high.",
    "sensor-drift": "The readings' offset grows.",
    "sensor-lag": "Readings trail the water, as a first-order response.",
  },
  Fleet: {
    leave: "The boat goes home of its own accord.",
    drop: "The boat is ordered home, and stays out of the fleet.",
    "battery-swap": "The boat gets a full battery the next time that it is home with under 80%.",
  },
};
