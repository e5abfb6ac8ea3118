# Finds what the build needs. Whatever is missing stops the configure step with the name of its Debian package.
find_package(Threads REQUIRED)

function(missing_dependency what remedy)
  message(FATAL_ERROR "Cannot find ${what}. Install ${remedy}, or run scripts/setup.")
endfunction()

find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  missing_dependency("pkg-config" "pkg-config")
endif()

# Defines the target PkgConfig::<prefix>.
macro(require_module prefix module package)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${module})
  if(NOT ${prefix}_FOUND)
    missing_dependency("${module}" "${package}")
  endif()
endmacro()

require_module(GLIB glib-2.0>=2.68 libglib2.0-dev)
require_module(JANSSON jansson>=2.13 libjansson-dev)
require_module(ZLIB zlib zlib1g-dev)
require_module(DW libdw libdw-dev)
if(BUILD_TESTING)
  require_module(CMOCKA cmocka libcmocka-dev)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Libclang.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CudaHeaders.cmake)

# Where the installed tools look for these two. A wheel's are relative to its environment.
if(SKBUILD)
  set(INSTALLED_CLANG_FOLDER lib/cudalint/clang)
  set(INSTALLED_CUDA_PREFIX .)
else()
  set(INSTALLED_CLANG_FOLDER ${LIBCLANG_RESOURCE_DIR})
  set(INSTALLED_CUDA_PREFIX ${CUDA_ROOT})
endif()
