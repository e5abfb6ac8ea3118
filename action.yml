name: cudalint
description: Builds a CUDA project, lints it and runs its tests on a simulated GPU. The runner needs no GPU and no toolkit.

inputs:
  source:
    description: The folder of the top CMakeLists.txt
  package:
    description: What pip installs cudalint from. By default it is built from this action's source, once, and cached
  cuda-version:
    description: The release of nvcc, 13.0 or later
  cuda-libraries:
    description: CUDA libraries that the project needs, such as cublas,curand
  requirements:
    description: Further arguments for pip install
  cmake-options:
    description: Further arguments for configuring with CMake
  build:
    description: A shell command that replaces the CMake build
  test:
    description: A shell command that replaces ctest
  upload-sarif:
    description: Whether to send the findings to code scanning
    default: "true"

runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cudalint-cache
        key: cudalint-${{ runner.arch }}-${{ github.sha }}
        restore-keys: cudalint-${{ runner.arch }}-
      id: restored
    - name: Build, lint and test
      shell: bash
      env:
        CUDALINT_CACHE: ${{ runner.temp }}/cudalint-cache
        CUDALINT_SOURCE: ${{ inputs.source }}
        CUDALINT_PACKAGE: ${{ inputs.package }}
        CUDALINT_CUDA_VERSION: ${{ inputs.cuda-version }}
        CUDALINT_CUDA_LIBRARIES: ${{ inputs.cuda-libraries }}
        CUDALINT_REQUIREMENTS: ${{ inputs.requirements }}
        CUDALINT_CMAKE_OPTIONS: ${{ inputs.cmake-options }}
        CUDALINT_BUILD: ${{ inputs.build }}
        CUDALINT_TEST: ${{ inputs.test }}
      run: '"$GITHUB_ACTION_PATH/packaging/ci/check"'
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.restored.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/cudalint-cache
        key: ${{ steps.restored.outputs.cache-primary-key }}
    - uses: github/codeql-action/upload-sarif@v4
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && hashFiles('cudalint-reports/*.sarif') != '' }}
      with:
        sarif_file: cudalint-reports
