# These two need no test library, and can be built by name even when the tests are off.
add_executable(goldens goldens.cc)
target_link_libraries(goldens PRIVATE gridcade_agents)
target_compile_definitions(goldens PRIVATE GRIDCADE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
set(golden_folders "")
foreach(game ${GRIDCADE_GAMES})
  if(GRIDCADE_${game}_folder)
    list(APPEND golden_folders ${game}=${GRIDCADE_${game}_folder})
  endif()
endforeach()
add_custom_target(write_goldens COMMAND goldens --write-missing ${golden_folders} VERBATIM)
add_executable(soak EXCLUDE_FROM_ALL soak.cc)
target_link_libraries(soak PRIVATE gridcade_agents)

if(NOT GRIDCADE_TESTS)
  return()
endif()

add_test(NAME goldens COMMAND goldens ${golden_folders})

# Sanitizers add calls of their own, and the linker's flags are those of ELF.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(game ${GRIDCADE_GAMES})
    set(target standalone_${game})
    add_library(${target} OBJECT standalone_rules.cc)
    target_link_libraries(${target} PRIVATE gridcade_envs)
    target_compile_definitions(${target} PRIVATE GRIDCADE_GAME=${game}
                               GRIDCADE_RULES="${GRIDCADE_${game}_rules}")
    add_test(NAME ${target} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
             -DOBJECT=$<TARGET_OBJECTS:${target}> -DLIBRARY=$<TARGET_FILE:gridcade_envs>
             -P ${CMAKE_CURRENT_SOURCE_DIR}/standalone_rules.cmake)
  endforeach()
endif()

# One program for each file: tests/envs/breakout/rules_test.cc is envs_breakout_rules_test.
gridcade_sources(sources *_test.cc)
if(NOT TARGET gridcade_render)
  list(FILTER sources EXCLUDE REGEX "^render/")
endif()

foreach(source ${sources})
  string(REGEX REPLACE "\\.cc$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gridcade_envs GTest::gmock_main)
  if(NOT source MATCHES "^envs/" OR source MATCHES conformance)
    target_link_libraries(${name} PRIVATE gridcade_agents $<TARGET_NAME_IF_EXISTS:gridcade_render>)
  endif()
  target_compile_definitions(${name} PRIVATE GRIDCADE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  # Test bodies are long and run once: optimising them hard only slows the build.
  target_compile_options(${name} PRIVATE $<${GRIDCADE_GNU_RELEASE}:-O1>)
  # Under sanitizers even -O1 is slow to build, and only these bodies loop enough to repay it.
  if(NOT source MATCHES "conformance|renderer")
    target_compile_options(${name} PRIVATE $<$<CONFIG:Sanitized>:-O0>)
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endforeach()
# The longest starts first, so that the others run beside it.
set_tests_properties(envs_core_conformance_test PROPERTIES COST 100)

# Only a release build moves to other processors, and sanitizers keep code from being inlined.
get_property(kernels GLOBAL PROPERTY GRIDCADE_WIDE_KERNELS)
foreach(target ${kernels})
  get_target_property(variant ${target} GRIDCADE_VARIANT)
  if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT MSVC)
    add_test(NAME ${target}_symbols COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
             -DVARIANT=${variant} -DOBJECT=$<TARGET_OBJECTS:${target}>
             -P ${CMAKE_CURRENT_SOURCE_DIR}/kernel_symbols.cmake)
  endif()
endforeach()

if(TARGET gridcade_render)
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()

# The example is a project of its own. It is declared here so that clang-tidy can compile it.
add_executable(example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/cpp/main.cc)
target_link_libraries(example PRIVATE gridcade::gridcade)

# So is all that this build leaves out, or compiles only as part of a larger unit.
if(TARGET gridcade_render AND TARGET _native)
  set(patterns envs/*.cc agents/*.cc render/*.cc bindings/*.cc)
  list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "(kernels|/main|/pure/[a-z_]*)\\.cc$")
  add_library(only_linted OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(only_linted PRIVATE gridcade_cli nlohmann_json::nlohmann_json)
  target_include_directories(only_linted SYSTEM PRIVATE
                             $<TARGET_PROPERTY:_native,INCLUDE_DIRECTORIES> ${GRIDCADE_UTF8_HEADERS})
  target_compile_definitions(only_linted PRIVATE $<TARGET_PROPERTY:gridcade_envs,COMPILE_DEFINITIONS>)
endif()
