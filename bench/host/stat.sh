#!/usr/bin/env bash
# Time and peak memory of `stat` around a command that does nothing.

source "$(dirname "$0")/../support/timing.sh"

arguments=(stat -e task-clock -- true)

for tool in hwcount perf; do
    if ! "$tool" "${arguments[@]}" 2>"$scratch/output" ||
        ! grep -Eq '[1-9].*task-clock|task-clock.*[1-9]' "$scratch/output"; then
        echo "$tool does not count task-clock here:" | cat - "$scratch/output" >&2
        exit 1
    fi
done

time_ms() {
    median_ms 30 "$1 ${arguments[*]}"
}

peak_mb() {
    /usr/bin/time -f %M -o "$scratch/peak" "$1" "${arguments[@]}" 2>/dev/null
    jq '. * 1024 / 1e6' "$scratch/peak"
}

median() {
    jq -s 'sort | .[length / 2 | floor]' <<<"$*"
}

# compare WORK UNIT MEASURE TARGET
# In turn, since the machine's pace drifts.
compare() {
    local round ours=() peer=()
    for ((round = 0; round < 11; round++)); do
        ours+=("$("$3" hwcount)")
        peer+=("$("$3" perf)")
    done
    row "$1" "$2" "$(median "${ours[@]}")" "$(perf_name)" "$(median "${peer[@]}")" "$4"
}

compare "${arguments[*]}" ms time_ms 4x
compare 'its peak memory' MB peak_mb '<= 4'
