json_c = dependency('json-c', version: '>= 0.14', required: get_option('command'), disabler: true)

# Prints a file as the initializer of an array.
bytes_as_c = ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@']

subdir('simulate')

common_sources = files(
  'common/advice.c',
  'common/child.c',
  'common/chip.c',
  'common/complete.c',
  'common/csv.c',
  'common/fail.c',
  'common/grid.c',
  'common/helper.c',
  'common/idle_set.c',
  'common/json.c',
  'common/launcher.c',
  'common/options.c',
  'common/output.c',
  'common/program.c',
  'common/reasons.c',
  'common/saved.c',
  'common/task.c',
  'common/text.c',
  'common/tracer.c',
  'common/units.c',
)
common_dep = declare_dependency(
  include_directories: [private_headers, include_directories('.')],
  dependencies: [hwcount_static_dep, json_c],
  link_with: static_library('common', common_sources,
    include_directories: [public_headers, private_headers],
    dependencies: json_c,
  ),
)

metric_file_sources = files('metrics/book.c', 'metrics/formula.c')

command_sources = simulate_sources + metric_file_sources + files(
  'main.c',
  'compare/baseline.c',
  'compare/compare.c',
  'compare/comparison.c',
  'compare/json.c',
  'compare/markdown.c',
  'compare/measures.c',
  'compare/request.c',
  'compare/rounds.c',
  'compare/shell.c',
  'compare/statistics.c',
  'compare/table.c',
  'compare/wording.c',
  'doctor/capture.c',
  'doctor/doctor.c',
  'doctor/report.c',
  'encode/decode.c',
  'encode/encode.c',
  'encode/perf_text.c',
  'encode/view.c',
  'list/json.c',
  'list/list.c',
  'list/metrics.c',
  'list/rows.c',
  'list/table.c',
  'list/trial.c',
  'merge/files.c',
  'merge/hosts.c',
  'merge/json.c',
  'merge/merge.c',
  'merge/merged.c',
  'merge/roster.c',
  'merge/sums.c',
  'merge/table.c',
  'merge/tally.c',
  'metrics/choice.c',
  'metrics/grouping.c',
  'metrics/plan.c',
  'selftest/selftest.c',
  'stat/cells.c',
  'stat/counters.c',
  'stat/csv.c',
  'stat/direct.c',
  'stat/exposition.c',
  'stat/follower.c',
  'stat/json.c',
  'stat/machine.c',
  'stat/machine_request.c',
  'stat/metric_table.c',
  'stat/prometheus.c',
  'stat/ratios.c',
  'stat/reader.c',
  'stat/region_table.c',
  'stat/regions.c',
  'stat/request.c',
  'stat/run.c',
  'stat/simulated.c',
  'stat/stat.c',
  'stat/summary.c',
  'stat/table.c',
)

# The library is linked in, and libm left out: each shared library adds to every start.
command_dependencies = [checkup_dep, common_dep, threads, cc.find_library('m', required: false)]
hwcount = executable('hwcount', command_sources,
  c_args: '-fno-math-errno',
  include_directories: private_headers,
  dependencies: command_dependencies,
  install: true,
)
meson.override_find_program('hwcount', hwcount)

# Subcommands that need heavy libraries are programs of their own: see common/helper.h.
# The man pages wait for those in this list.
helpers = []

subdir('report')
hwcount_report = executable('hwcount-report', report_sources,
  dependencies: [analysis_dep, common_dep, protobuf_c, zlib],
  install: true,
)
helpers += hwcount_report

subdir('record')
helpers += executable('hwcount-record', record_sources,
  dependencies: [common_dep, threads, unwind_dep],
  install: true,
)
