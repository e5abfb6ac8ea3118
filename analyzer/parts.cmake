# add_part(FOLDER [USES folder...] [LINKS library...]) makes the library analyzer_<folder> from the files that lie directly
# in a folder below analyzer/. Its build fails if one of them includes a header of a part that it does not use.
function(add_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES;LINKS")
  string(REPLACE / _ target analyzer_${folder})
  set(allowed ${folder})
  foreach(used ${part_USES})
    string(REPLACE / _ used analyzer_${used})
    get_target_property(reached ${used} ALLOWED_PARTS)
    list(APPEND allowed ${reached})
    list(APPEND part_LINKS ${used})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${folder}/*.[ch])
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(OUTPUT ${target}.checked DEPENDS ${files} ${script} COMMENT "Checking the includes of analyzer/${folder}"
                     COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${allowed}" -DSTAMP=${target}.checked -P ${script}
                     VERBATIM)
  add_library(${target} STATIC ${files} ${target}.checked)
  target_link_libraries(${target} PUBLIC ${part_LINKS})
  set_target_properties(${target} PROPERTIES ALLOWED_PARTS "${allowed}")
endfunction()
