set(CMAKE_C_VISIBILITY_PRESET hidden)

# Nothing in the library refers to the functions that Python calls, so this is no archive.
add_library(guard_python OBJECT frames.c interface.c operators.c start.c torch.c torch_blocks.c torch_names.c)
target_link_libraries(guard_python PUBLIC guard_checks)

# The package lies beside the library, and is installed with that folder.
file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS _cudaguard/*.py)
foreach(module ${modules})
  configure_file(${module} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/${module} COPYONLY)
endforeach()
