record_sources = files(
  'binaries.c',
  'choice.c',
  'collector.c',
  'file.c',
  'record.c',
  'request.c',
  'rings.c',
  'running.c',
  'sampler.c',
  'samplers.c',
  'summary.c',
  'transcript.c',
)
