# An ordinary CUDA library with a test. It knows nothing of cudalint: run packaging/ci/check in this folder.
cmake_minimum_required(VERSION 3.22)
project(smooth LANGUAGES CXX CUDA)

add_library(smooth smooth.cu)
add_executable(smooth_test smooth_test.cpp)
target_link_libraries(smooth_test PRIVATE smooth)

enable_testing()
add_test(NAME smooth COMMAND smooth_test)
