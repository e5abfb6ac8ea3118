add_compile_definitions(CUDA_ROOT="${CUDA_ROOT}")

add_library(frontend_test_support STATIC support.c machine.c)
target_link_libraries(frontend_test_support PUBLIC analyzer_frontend PkgConfig::CMOCKA)
add_compile_definitions(FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures/lowering")
foreach(name meaning cuda recovery)
  add_unit_test(frontend_${name}_test SOURCES ${name}_test.c LIBRARIES frontend_test_support)
endforeach()
add_unit_test(kernel_summary_test SOURCES kernel_summary_test.c LIBRARIES frontend_test_support analyzer_summaries)
