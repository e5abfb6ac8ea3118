# rules_api is loaded into users' programs: it needs libc alone and exports nothing.
add_library(rules_api STATIC api.c api_facts.c api_handles.c api_layouts.c api_table.c rank.c)
set_target_properties(rules_api PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(rules_api PUBLIC Threads::Threads)

# Each page becomes a string literal, under the enumerator that its file is named after.
file(GLOB pages CONFIGURE_DEPENDS pages/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page ${pages})
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "RULE_${name}" enumerator)
  string(TOUPPER ${enumerator} enumerator)
  file_as_c_string(${page} literal)
  string(APPEND page_entries "    [${enumerator}] = ${literal},\n")
endforeach()
configure_file(pages.c.in pages.c @ONLY)

add_library(rules STATIC catalogue.c vocabulary.c ${CMAKE_CURRENT_BINARY_DIR}/pages.c)
set_target_properties(rules PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(rules PUBLIC rules_api)
