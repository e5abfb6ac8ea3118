add_library(guard_harness OBJECT harness.c)
target_link_libraries(guard_harness PUBLIC guard_calls rules PkgConfig::CMOCKA)

foreach(name checks frameworks model operands shortcuts threads)
  add_unit_test(guard_${name}_test SOURCES ${name}_test.c LIBRARIES guard_harness)
endforeach()
