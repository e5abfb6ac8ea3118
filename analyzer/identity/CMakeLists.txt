# Digests of the sources that a cache entry depends on, so that another build of cudalint does not trust it.
set(top ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS ${top}/analyzer/frontend/* ${top}/analyzer/ir/* ${top}/analyzer/text/*
  ${top}/analyzer/project/parsing/* ${top}/rules/*.def)
file(GLOB_RECURSE analyzer_sources CONFIGURE_DEPENDS
  ${top}/analyzer/*.[ch] ${top}/analyzer/*.def ${top}/rules/*.[ch] ${top}/rules/*.def ${top}/report/*.[ch])
set(script ${CMAKE_CURRENT_SOURCE_DIR}/write_identity.cmake)
add_custom_command(
  OUTPUT identity.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=identity.c "-DFRONTEND_SOURCES=${frontend_sources}"
          "-DANALYZER_SOURCES=${analyzer_sources}" -P ${script}
  DEPENDS ${frontend_sources} ${analyzer_sources} ${script}
  VERBATIM)
add_part(identity)
target_sources(analyzer_identity PRIVATE identity.c)
