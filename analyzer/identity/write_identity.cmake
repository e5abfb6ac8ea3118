# Writes OUTPUT, the C file behind identity.h, from the source files in FRONTEND_SOURCES and ANALYZER_SOURCES.
function(digest_files result)
  set(digests "")
  foreach(file IN LISTS ARGN)
    file(SHA1 ${file} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(SHA1 digest "${digests}")
  set(${result} ${digest} PARENT_SCOPE)
endfunction()

digest_files(frontend ${FRONTEND_SOURCES})
digest_files(analyzer ${ANALYZER_SOURCES})
file(WRITE ${OUTPUT} "#include \"analyzer/identity/identity.h\"
const char frontend_identity[] = \"${frontend}\";
const char analyzer_identity[] = \"${analyzer}\";
")
