# For x86-64 the engine is built twice. glibc's loader takes the copy in glibc-hwcaps/x86-64-v3 on a processor with AVX2.
set(CMAKE_C_VISIBILITY_PRESET hidden)
file(GLOB_RECURSE ptx_sources CONFIGURE_DEPENDS *.c)
set(front_sources ${ptx_sources})
list(FILTER front_sources INCLUDE REGEX "/ptx/(syntax/|program/|decode/|arena)")
list(REMOVE_ITEM ptx_sources ${front_sources})
add_library(ptx_front OBJECT ${front_sources})
target_compile_options(ptx_front PRIVATE -fno-strict-aliasing)

function(add_engine name folder)
  add_library(${name} SHARED ${ptx_sources})
  target_compile_options(${name} PRIVATE -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
                                         $<$<CONFIG:Release,RelWithDebInfo>:-O3> ${ARGN})
  target_link_libraries(${name} PRIVATE ptx_front m Threads::Threads)
  target_link_options(${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME cudaguard-ptx
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}${folder})
endfunction()

add_engine(ptx "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_engine(ptx_avx2 /glibc-hwcaps/x86-64-v3 -march=x86-64-v3)
  add_dependencies(cudaguard ptx_avx2)
endif()
