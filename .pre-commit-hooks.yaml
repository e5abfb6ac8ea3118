# The whole tree is analysed, since a change in one file can cause a finding in another. The cache keeps that quick.
- id: cudalint
  name: cudalint
  description: Finds misuse of CUDA in source code.
  entry: cudalint
  language: python
  files: \.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp)$
  pass_filenames: false
