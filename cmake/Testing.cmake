enable_testing()
add_custom_target(unit-tests)

# add_unit_test(NAME SOURCES file... LIBRARIES target...) builds a cmocka program and registers it with CTest.
function(add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} PkgConfig::CMOCKA)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
