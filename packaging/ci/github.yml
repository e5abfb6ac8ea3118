# A GitHub Actions workflow for a CMake CUDA project, on a runner with no GPU. Save it as .github/workflows/cuda.yml,
# and set the repository variable CUDALINT_URL to the git URL that you take cudalint from.
name: CUDA checks
on: [push, pull_request]

permissions:
  actions: read # upload-sarif needs this in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - name: Install cudalint
        env:
          CUDALINT_URL: ${{ vars.CUDALINT_URL }}
        run: |
          apt-get update && apt-get install -y git
          git clone --depth 1 "$CUDALINT_URL" /tmp/cudalint
          /tmp/cudalint/scripts/setup -DBUILD_TESTING=OFF
          cmake --install /tmp/cudalint/build
      - uses: actions/checkout@v4
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
            -DCMAKE_CUDA_FLAGS=-lineinfo
          cmake --build build
      - name: Lint
        run: |
          mkdir reports
          cudalint -p build --format sarif -o reports/cudalint.sarif
      - name: Guard the tests
        if: ${{ !cancelled() }}
        # With a GPU, leave out --simulate. Under it kernels run on the CPU: choose tests with small sizes.
        run: cudaguard --simulate --require-cuda --format sarif -o reports/cudaguard.sarif -- ctest --test-dir build
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: reports
