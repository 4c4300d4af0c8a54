python = find_program('python3', native: true, required: get_option('tests'), disabler: true)

# Without sanitizers, whose own faults and threads would be counted.
subject = executable('subject', 'subject.c', workload_sources,
  c_args: '-DHWCOUNT_DISABLE',
  include_directories: [public_headers, workload_headers],
  dependencies: threads,
  override_options: 'b_sanitize=none',
)

marked = executable('marked', 'subject.c', dependencies: [hwcount_dep, threads, workloads])

app = executable('app', 'app.c', dependencies: hwcount_dep)

plain = executable('plain', 'plain.c',
  c_args: ['-O0', '-fno-pie'],
  link_args: ['-no-pie', '-Wl,-z,lazy'],
  dependencies: [hwcount_dep, workloads],
)

# Valgrind 3.19 by itself dies on clang's DWARF 5.
launcher = executable('launcher', 'launcher.c', workload_sources,
  c_args: '-gdwarf-5',
  include_directories: workload_headers,
  dependencies: threads,
  override_options: 'b_sanitize=none',
)

scarce_memory = shared_module('scarce-memory', 'scarce_memory.c',
  override_options: 'b_sanitize=none',
)

precise_pmu = shared_module('precise-pmu', 'precise_pmu.c',
  dependencies: cc.find_library('dl', required: false),
  override_options: 'b_sanitize=none',
)

# The scripts always run on the host. Those for the lab start guests.
if in_lab
  scripts = ['compare_lab', 'doctor_lab', 'list_lab', 'regions_lab', 'stat_lab']
  scripts += ['prometheus_lab']
  scripts += ['docs_lab']
  scripts += ['metrics_lab']
  scripts += ['machine_lab']
  scripts += ['record_lab']
elif meson.is_cross_build()
  scripts = []
else
  scripts = ['examples', 'regions', 'registers', 'stat_counts', 'stat_output', 'stat_process']
  scripts += ['compare', 'simulate']
  scripts += ['list']
  scripts += ['metrics']
  scripts += ['annotate', 'report', 'report_exports', 'report_files']
  scripts += ['merge', 'prometheus', 'ranks']
  scripts += ['doctor']
  scripts += ['machine']
  scripts += ['load']
  scripts += ['record']
endif

foreach name : scripts
  test('cli-' + name, python,
    args: ['-B', files('test_' + name + '.py'), '-v'],
    env: {'HWCOUNT_BUILD': meson.project_build_root()},
    depends: [app, examples, hwcount, launcher, marked, modelled_hwcount, plain, precise_pmu,
              scarce_memory, helpers, subject],
    # A user's processes share one allowance of locked memory, and this test needs it whole.
    is_parallel: name != 'record',
    suite: 'cli',
    timeout: 120,
  )
endforeach
