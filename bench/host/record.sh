#!/usr/bin/env bash
# Recording whole stacks at 4 kHz as an ordinary user, beside perf's DWARF mode.

source "$(dirname "$0")/../support/timing.sh"

cp "$(command -v hwcount)"{,-record} "$scratch"
cd "$scratch"
chmod 777 .
as_user=(env "HOME=$scratch" PATH=/usr/bin:/bin)
((EUID)) || as_user+=(setpriv --reuid 65534 --regid 65534 --clear-groups)

printf '#include <%s>\n' map regex >source.cpp
echo 'bool f(std::string s) { return std::regex_match(s, std::regex(s)); }' >>source.cpp
echo 'import ast, json, pydoc
for _ in range(15): json.loads(json.dumps(ast.dump(ast.parse(open(pydoc.__file__).read()))))' >work.py
head -c 4M "$(g++ -print-prog-name=cc1plus)" >input

rounds=15
cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
# Runs a command, and adds a line to the file $0: its elapsed and CPU seconds.
# shellcheck disable=SC2016
timer='TIMEFORMAT="[%3R, %3U, %3S]"; { time "$@" 2>&3; } 3>&2 2>>"$0"'
options=(-e cpu-clock:u -F 4000)
# shellcheck disable=SC2034 # `run` takes these two by name
ours=(./hwcount record "${options[@]}" -o ours.data --)
# shellcheck disable=SC2034
peer=("$(command -v perf)" record "${options[@]}" -N --no-bpf-event --call-graph dwarf
    --user-callchains -o peer.data --)

# run TOOL CPUS COMMAND...
run() {
    local -n recorder=$1
    rm -f "$1.data"
    bash -c "$timer" "$1.outer" taskset -c "$2" "${as_user[@]}" "${recorder[@]}" \
        bash -c "$timer" "$1.inner" "${@:3}" >/dev/null 2>"$1.errors" ||
        { cat "$1.errors" >&2 && return 1; }
    figure "$1" .lost >>"$1.lost"
}

# run_in_turn CPUS COMMAND...
run_in_turn() {
    local round tools=(ours peer)
    rm -f ./*.inner ./*.outer ./*.lost
    for ((round = 0; round < rounds; round++)); do
        run "${tools[round % 2]}" "$@"
        run "${tools[1 - round % 2]}" "$@"
    done
}

figure() {
    hwcount report -i "$1.data" --by thread --json 2>/dev/null | jq "$2"
}

# That of the command, without the start and end of the recorder.
elapsed() {
    jq -s 'map(.[0]) | sort | .[length / 2 | floor]' "$1.inner"
}

own_cpu_ms() {
    jq -n --slurpfile outer "$1.outer" --slurpfile inner "$1.inner" \
        '[$outer, $inner | map(.[1] + .[2]) | add / length] | (.[0] - .[1]) * 1000'
}

# With 15 rounds, the fourth from each end bound the median with 96% confidence.
time_row() {
    row "$1" ms "$(elapsed ours | jq '. * 1000')" "$(perf_name)" "$(elapsed peer | jq '. * 1000')" 1x
    jq -rn --arg work "$name, $1" --slurpfile ours ours.inner --slurpfile peer peer.inner '
        [$ours, $peer] | transpose | map(.[0][0] / .[1][0] * 1000 | round / 1000) | sort |
        "\($work): \(.[length / 2 | floor]) times as long as under perf (\(.[3]) to \(.[-4]))"'
}

# measure NAME COMMAND...
measure() {
    local name=$1 incomplete
    run_in_turn "$cpus" "${@:2}"
    incomplete=$(tr -d , <ours.errors |
        awk '/samples of/ { all = $1 } /stacks (are cut|end early)/ { n += $1 } END { print 100 * n / all }')
    row "$1: incomplete stacks" % "$incomplete" '' 0 '<= 2'
    row 'size of a sample' bytes "$(figure ours "$(stat -c %s ours.data) / .samples")" \
        "$(perf_name)" "$(figure peer "$(stat -c %s peer.data) / .samples")" 20x
    row "the recorder's CPU time" ms "$(own_cpu_ms ours)" "$(perf_name)" "$(own_cpu_ms peer)" 1x
    row 'lost in all runs' samples "$(jq -s add ours.lost)" "$(perf_name)" "$(jq -s add peer.lost)" '<= 0'
    time_row 'time with a CPU to spare'
    run_in_turn "${cpus%%[,-]*}" "${@:2}"
    time_row 'time with none to spare'
}

measure C++ g++ -O1 -c source.cpp
measure Python python3 work.py
measure xz xz -c input

our_ms=$(median_ms 50 'hwcount record -o ours.data -- true')
peer_ms=$(median_ms 10 'perf record -N --no-bpf-event -o peer.data -- true')
row 'record -- true' ms "$our_ms" "$(perf_name)" "$peer_ms" 10x
