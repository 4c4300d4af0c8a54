project('hwcount', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
if host_machine.system() != 'linux' or cc.sizeof('void *') != 8
  error('hwcount needs 64-bit Linux')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wconversion', '-Wshadow', '-Wformat=2', '-Wno-format-nonliteral', '-Wundef', '-Wvla',
    '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

threads = dependency('threads')
public_headers = include_directories('include')
install_headers('include/hwcount.h', 'include/hwcount.hpp')

subdir('data')
subdir('src')
subdir('src/checkup')
subdir('src/profile')
subdir('cli')
subdir('cmake')
subdir('completion')
subdir('man')

install_data('README.md', 'LICENSE', install_dir: get_option('datadir') / 'doc/hwcount')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/hwcount')
install_subdir('examples', exclude_files: 'meson.build',
  install_dir: get_option('datadir') / 'doc/hwcount',
)

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
  subdir('tests')
  subdir('bench')
endif
