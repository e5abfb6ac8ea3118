# `fuzz` needs clang; docs/development.md has the commands. Any build compiles the targets and replays the seeds.
add_library(fuzz_targets OBJECT targets.c ptx.c)
target_link_libraries(fuzz_targets PUBLIC analyzer_project ptx)
add_unit_test(fuzz_seeds_test SOURCES seeds_test.c LIBRARIES fuzz_targets)
target_compile_definitions(fuzz_seeds_test PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

if(SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
