add_unit_test(engine_values_test SOURCES values_test.c LIBRARIES analyzer_engine)
add_unit_test(engine_paths_test SOURCES paths_test.c LIBRARIES analyzer_checks analyzer_frontend)
target_compile_definitions(engine_paths_test PRIVATE CUDA_ROOT="${CUDA_ROOT}")
