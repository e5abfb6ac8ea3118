# A wheel must run on machines older than the one that builds it, so it is built with a toolchain of its own and uses
# nothing of the system's. CUDA's headers are among the build requirements in pyproject.toml.
set(toolchain ${CMAKE_BINARY_DIR}/toolchain)
set(WHEEL_PREFIX ${toolchain}/prefix)
set(installer ${CMAKE_SOURCE_DIR}/packaging/wheel/toolchain.py)
file(SHA256 ${installer} recipe)
if(NOT EXISTS ${toolchain}/${recipe})
  message(STATUS "Downloading a compiler and libclang from conda-forge")
  execute_process(COMMAND ${Python_EXECUTABLE} ${installer} ${toolchain} COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${toolchain}/${recipe})
endif()

foreach(variable CFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH)
  unset(ENV{${variable}})
endforeach()
file(GLOB CMAKE_C_COMPILER ${WHEEL_PREFIX}/bin/*-linux-gnu-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,${WHEEL_PREFIX}/lib")
set(PKG_CONFIG_EXECUTABLE ${WHEEL_PREFIX}/bin/pkg-config CACHE FILEPATH "The toolchain's")
set(LIBCLANG_ROOT ${WHEEL_PREFIX})
execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia; print(next(iter(nvidia.__path__)), end='/cu13')"
                OUTPUT_VARIABLE CUDA_ROOT COMMAND_ERROR_IS_FATAL ANY)
set(CUDA_ROOT ${CUDA_ROOT} CACHE PATH "The build requirements'" FORCE)
