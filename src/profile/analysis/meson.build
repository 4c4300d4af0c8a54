# What only report and annotate use. Each folder uses only those listed before it.
capstone = dependency('capstone', version: '>= 4', required: get_option('profiler'), disabler: true,
  include_type: 'system')
zstd = dependency('libzstd', required: get_option('profiler'), disabler: true)
libiberty = cc.find_library('iberty', has_headers: 'libiberty/demangle.h',
  required: get_option('profiler'), disabler: true)

analysis_libraries = [unwind_dep, capstone, libiberty, zstd]
analysis_dep = declare_dependency(
  dependencies: analysis_libraries,
  link_with: static_library('analysis',
    '../intern.c',
    '../memory.c',
    '../read/adder.c',
    '../read/order.c',
    '../read/profile.c',
    '../read/recording.c',
    '../read/replay.c',
    '../read/sample.c',
    '../symbols/binary.c',
    '../symbols/demangle.c',
    '../symbols/disassembly.c',
    '../symbols/lines.c',
    '../symbols/lists.c',
    '../symbols/naming.c',
    '../symbols/source_map.c',
    '../symbols/table.c',
    '../symbols/unlisted.c',
    'grouping.c',
    'ranking.c',
    'selection.c',
    'tree.c',
    dependencies: analysis_libraries,
  ),
)
