# GitLab CI jobs for a CMake CUDA project, on a runner with no GPU. Add them to .gitlab-ci.yml, and set the variable
# CUDALINT_URL to the git URL that you take cudalint from.
.cudalint:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  before_script:
    - apt-get update && apt-get install -y git
    - git clone --depth 1 "$CUDALINT_URL" /tmp/cudalint
    - /tmp/cudalint/scripts/setup -DBUILD_TESTING=OFF
    - cmake --install /tmp/cudalint/build
    - >-
      cmake -S . -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      -DCMAKE_CUDA_FLAGS=-lineinfo

cudalint:
  extends: .cudalint
  script:
    - cudalint -p build --cache-dir .cudalint-cache --format gitlab -o code-quality.json
  cache:
    paths: [.cudalint-cache]
    when: always
  artifacts:
    when: always
    reports:
      codequality: code-quality.json

cudaguard:
  extends: .cudalint
  script:
    - cmake --build build
    # With a GPU, leave out --simulate. Under it kernels run on the CPU: choose tests with small sizes.
    - cudaguard --simulate --require-cuda --format junit -o cudaguard.xml -- ctest --test-dir build
  artifacts:
    when: always
    reports:
      junit: cudaguard.xml
