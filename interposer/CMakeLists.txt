include(${PROJECT_SOURCE_DIR}/cmake/ApiSymbols.cmake)

# For code that runs before the C library and the sanitizers are ready.
set(WITHOUT_LIBC -fno-builtin -fno-sanitize=all -fno-stack-protector)

foreach(folder common channel launcher ptx simulator state checks python hooks)
  add_subdirectory(${folder})
endforeach()
