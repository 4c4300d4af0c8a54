# Each folder uses only those listed before it.
library_sources = files(
  'base/array.c',
  'base/error.c',
  'base/options.c',
  'base/text.c',
  'base/version.c',
  'os/cgroup.c',
  'os/cpus.c',
  'os/files.c',
  'os/msr.c',
  'os/perf.c',
  'os/privilege.c',
  'os/process.c',
  'os/unreadable.c',
  'os/user_files.c',
  'arch/cpu_model.c',
  'arch/identity.c',
)
library_dependencies = [threads]
subdir('events')
library_sources += files(
  'diagnose/access.c',
  'diagnose/hypervisor.c',
  'diagnose/refusal.c',
  'count/attach.c',
  'count/attributes.c',
  'count/cpu_value.c',
  'count/direct.c',
  'count/energy.c',
  'count/machine.c',
  'count/mapped.c',
  'count/polled.c',
  'count/read.c',
  'count/reader.c',
  'count/set.c',
  'count/target.c',
  'count/turns.c',
  'count/uncore.c',
  'count/value.c',
  'count/widen.c',
  'region/arena.c',
  'region/begin.c',
  'region/calibrate.c',
  'region/collect.c',
  'region/end.c',
  'region/regions.c',
  'region/report.c',
  'region/stack.c',
  'region/sums.c',
  'region/thread.c',
  'region/track.c',
  'sample/sampler.c',
  'sample/signals.c',
)
subdir('registers')

private_headers = include_directories('.')
version_script = meson.current_source_dir() / 'hwcount.map'

# nodelete: threads that marked regions call back when they end, which may be after dlclose.
libhwcount = both_libraries('hwcount', library_sources,
  c_args: '-DHWC_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,now', '-Wl,-z,nodelete'],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)

hwcount_dep = declare_dependency(
  include_directories: public_headers,
  link_with: libhwcount.get_shared_lib(),
)
hwcount_static_dep = declare_dependency(
  include_directories: public_headers,
  link_with: libhwcount.get_static_lib(),
  dependencies: library_dependencies,
)
meson.override_dependency('hwcount',
  get_option('default_library') == 'static' ? hwcount_static_dep : hwcount_dep,
)

# The prefix is relative to the file, so an installed tree can be moved. Meson's own generator can
# do that only from version 0.63.
up_from_libdir = []
foreach folder : get_option('libdir').split('/')
  up_from_libdir += '..'
endforeach
prefix_from_libdir = get_option('libdir').startswith('/') ? get_option('prefix') : '/'.join(up_from_libdir)
pkgconfig_dir = get_option('libdir') / 'pkgconfig'
pkgconfig_settings = {
  'prefix': '${pcfiledir}/..' / prefix_from_libdir,
  'includedir': '${prefix}' / get_option('includedir'),
  'libdir': '${prefix}' / get_option('libdir'),
  'version': meson.project_version(),
}
configure_file(input: 'hwcount.pc.in', output: 'hwcount.pc',
  configuration: pkgconfig_settings,
  install_dir: pkgconfig_dir,
)

subdir('cpc')
