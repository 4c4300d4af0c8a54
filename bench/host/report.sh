#!/usr/bin/env bash
# Reports of large recordings of a C++ compile and its program, Python and xz, beside perf's of the same files.

source "$(dirname "$0")/../support/timing.sh"
cd "$scratch"

patience_s=50

printf '#include <%s>\n' future iostream map regex >source.cpp
cat >>source.cpp <<'END'
int main() {
    std::map<std::string, int> matches;
    for (int i = 0; i < 150000; i++)
        matches[std::to_string(i)] = std::regex_match(std::to_string(i), std::regex("(1|2)+[0-9]*"));
}
END
g++ -O2 -g -o program source.cpp
cat >work.sh <<'END'
# Keeps going until its children have had $1 seconds of CPU time in user mode.
until (($(cut -d ' ' -f 16 /proc/$$/stat) >= $1 * $(getconf CLK_TCK))); do
    g++ -O1 -c source.cpp
    ./program
    python3 -c 'import ast, json, pydoc; t = open(pydoc.__file__).read()
for _ in range(12): json.loads(json.dumps(ast.dump(ast.parse(t)).split()))'
    head -c 3M "$(g++ -print-prog-name=cc1plus)" | xz >/dev/null
done
END

# measure NAME COMMAND...
# Leaves seconds and kilobytes in the file NAME: the best of three runs, or of one that is slow.
# A run that is stopped leaves the file NAME.stopped too.
measure() {
    local start=$SECONDS run status=0
    rm -f "$1.stopped"
    for ((run = 0; run < 3 && SECONDS - start < 10; run++)); do
        /usr/bin/time -f '%e %M' -q -a -o "$1.runs" timeout "$patience_s" "${@:2}" >output 2>errors ||
            status=$?
        if ((status == 124)); then
            touch "$1.stopped"
            echo "'${*:2}' was stopped after $patience_s s: it needs more time and memory than is shown."
        elif ((status != 0)) || ! grep -q 'cc1plus\|\.\(c\|h\|tcc\):[0-9]' output; then
            echo "$2 reports nothing:" | cat - errors >&2
            return 1
        fi
    done
    sort -n "$1.runs" | head -n 1 >"$1"
    rm "$1.runs"
}

# compare WORK OUR_OPTIONS PERF_OPTIONS TIME_TARGET MEMORY_TARGET
compare() {
    local samples ours peer options name
    samples=$(hwcount report --by thread --json 2>/dev/null | jq '.samples / 1e4 | round / 100')
    read -ra options <<<"$2"
    measure our-best hwcount report "${options[@]}"
    read -ra options <<<"$3"
    measure peer-best perf report --stdio --no-inline "${options[@]}"
    read -ra ours <our-best
    read -ra peer <peer-best
    name=$(perf_name)
    [[ ! -e peer-best.stopped ]] || name='perf, cut'
    row "$1, $samples M samples" s "${ours[0]}" "$name" "${peer[0]}" "$4"
    row 'its peak memory' MB $((ours[1] * 1024 / 1000000)) "$name" $((peer[1] * 1024 / 1000000)) "$5"
}

unset DEBUGINFOD_URLS

perf record -q -N --no-bpf-event -o perf.data -e cpu-clock:u -c 20000 -- bash work.sh 18
compare flat '' '' 4x ''
compare lines '--by line' '--sort srcline' 30x ''

hwcount record -e cpu-clock:u -F 20000 -- bash work.sh 50 2>errors || { cat errors >&2 && exit 1; }
compare tree --tree --children 20x 20x
