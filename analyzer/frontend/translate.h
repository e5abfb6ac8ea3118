/* From a parsed file to its unit. */
#ifndef ANALYZER_FRONTEND_TRANSLATE_H
#define ANALYZER_FRONTEND_TRANSLATE_H

#include "analyzer/frontend/frontend.h"

#include <clang-c/Index.h>

/* `written_size` is that of the source on disk. */
IrUnit *translate(CXTranslationUnit clang, const ParseRequest *request, bool is_cxx, uint32_t written_size);

#endif
