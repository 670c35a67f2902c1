#!/usr/bin/env bash
# A live mission on a job's tasks: the coordinator here, and one process of boats on each task.
#   sbatch --ntasks=10 examples/slurm/fleet.sbatch OUT BOATS_A_TASK [MISSION] [FLAGS OF SERVE]
# Every node must see the folder that sbatch is run in. The mission is kept on this node's own disk
# while it runs, since SQLite is not safe on a network file system, and is then copied to OUT.
#SBATCH --job-name=flotilla-fleet
set -euo pipefail
out=$1 count=$2
shift 2
flotilla=${FLOTILLA:-flotilla}
url=tcp://${FLOTILLA_HOST:-$SLURMD_NODENAME}:$((20000 + SLURM_JOB_ID % 10000))
work=$(mktemp -d)
keys=$out/keys

mkdir -p "$out"
names=()
for ((task = 0; task < SLURM_NTASKS; task++)); do names+=(--boat "task$task"); done
"$flotilla" keygen --out "$keys" --operator operator "${names[@]}"
echo "Operate it with: $flotilla ctl --connect $url --key $keys/operator.key status"

"$flotilla" serve "$@" --keys "$keys" --listen "tcp://*:${url##*:}" --until-home --out "$work" &
coordinator=$!
# shellcheck disable=SC2016  # Each task expands these for itself.
srun --overlap bash -c 'exec "$0" boats --connect "$1" --count "$2" --name "task$SLURM_PROCID" \
  --key "$3/task$SLURM_PROCID.key" --state "$(mktemp -d)"' "$flotilla" "$url" "$count" "$keys" &

# After scancel or the time limit there are only seconds left, which go to the copy and not to maps.
trap 'kill -KILL "$coordinator"; wait "$coordinator" || true' TERM
status=0
wait "$coordinator" || status=$?
cp -r "$work/." "$out" && rm -r "$work"
exit "$status"
