cmake_minimum_required(VERSION 3.22)
project(gridcade VERSION 0.3.0 LANGUAGES CXX)

# The games in this tree. Each name is a folder in envs/, and optionally a file in
# agents/scripted/experts/ and in render/scenes/.
set(GRIDCADE_OWN_GAMES breakout crush_roller pacman shooter twinbee)

set(GRIDCADE_EXTRA_GAMES "" CACHE STRING "Folders that hold games of your own")
set(GRIDCADE_GAMES "" CACHE STRING "The games to build; all of them if empty")
option(GRIDCADE_RENDER "Build the renderer" ON)
option(GRIDCADE_CLI "Build the gridcade program" ${PROJECT_IS_TOP_LEVEL})
option(GRIDCADE_PYTHON "Build the Python extension" OFF)
option(GRIDCADE_TESTS "Build the tests" OFF)
option(GRIDCADE_BENCHMARKS "Build the benchmarks" OFF)
option(GRIDCADE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/games.cmake)
include(cmake/kernels.cmake)

# A fused multiply-add rounds differently, which would make agents and statistics differ by CPU.
if(MSVC)
  add_compile_options(/utf-8 /permissive- /bigobj /fp:precise
                      $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                      $<$<BOOL:${GRIDCADE_WERROR}>:-Werror>)
endif()
# True where a release build takes GCC's flags, such as -O1.
set(GRIDCADE_GNU_RELEASE $<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>)

add_subdirectory(envs)
add_subdirectory(agents)
if(GRIDCADE_RENDER)
  add_subdirectory(render)
endif()
add_subdirectory(bindings)
if(GRIDCADE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(GRIDCADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
include(cmake/install.cmake)
