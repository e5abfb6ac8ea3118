# The symbols that the preloaded libraries export come from the API table and not from the toolkit, so a build with
# any toolkit serves programs of all.

# write_api_symbols(FILE ROW TABLES table... [EXTRA symbol...]) writes ROW(symbol) for each row of those tables that
# returns a status, and for each of its other spellings.
function(write_api_symbols file row)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "TABLES;EXTRA")
  set(folder ${PROJECT_SOURCE_DIR}/rules/api)
  foreach(table ${given_TABLES} spellings.def)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${table})
  endforeach()
  foreach(table ${given_TABLES})
    file(STRINGS ${folder}/${table} rows REGEX "^API\\(")
    list(APPEND symbols ${rows})
  endforeach()
  list(FILTER symbols EXCLUDE REGEX "NO_STATUS")
  list(TRANSFORM symbols REPLACE "^API\\(([A-Za-z0-9_]+),.*" "\\1")
  file(STRINGS ${folder}/spellings.def spellings REGEX "^SPELLING")
  foreach(spelling ${spellings})
    if(spelling MATCHES "\\(((cu[A-Za-z0-9]+)[a-z0-9_]*)\\)" AND CMAKE_MATCH_2 IN_LIST symbols)
      list(APPEND given_EXTRA ${CMAKE_MATCH_1})
    endif()
  endforeach()
  foreach(symbol ${symbols} ${given_EXTRA})
    string(APPEND text "${row}(${symbol})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}")
endfunction()
