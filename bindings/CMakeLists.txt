# gridcade::gridcade, which C++ users link.
add_library(gridcade INTERFACE)
add_library(gridcade::gridcade ALIAS gridcade)
target_include_directories(gridcade INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp>)
target_link_libraries(gridcade INTERFACE gridcade_agents)
if(TARGET gridcade_render)
  target_link_libraries(gridcade INTERFACE gridcade_render)
  target_compile_definitions(gridcade INTERFACE GRIDCADE_HAS_RENDERER)
endif()

if(GRIDCADE_CLI OR GRIDCADE_PYTHON)
  gridcade_sources(sources cli/*.cc)
  list(REMOVE_ITEM sources cli/main.cc)
  gridcade_library(gridcade_cli ${sources})
  target_link_libraries(gridcade_cli PUBLIC gridcade
                        PRIVATE cxxopts::cxxopts nlohmann_json::nlohmann_json)
  target_include_directories(gridcade_cli SYSTEM PRIVATE ${GRIDCADE_UTF8_HEADERS})
  target_compile_definitions(gridcade_cli PUBLIC GRIDCADE_VERSION="${PROJECT_VERSION}")
  # Nothing here is in a hot loop, and JSON is slow to optimise.
  target_compile_options(gridcade_cli PRIVATE $<${GRIDCADE_GNU_RELEASE}:-O1>)
endif()

if(GRIDCADE_CLI)
  add_executable(gridcade_program cli/main.cc)
  target_link_libraries(gridcade_program PRIVATE gridcade_cli)
  set_target_properties(gridcade_program PROPERTIES
                        OUTPUT_NAME gridcade RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(GRIDCADE_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.12 CONFIG REQUIRED)
  gridcade_sources(sources native/*.cc jax/*.cc)
  pybind11_add_module(_native NO_EXTRAS ${sources})
  target_link_libraries(_native PRIVATE gridcade_cli gridcade_pure)
  # Most of the time for each file goes to pybind11, so several are compiled as one.
  set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8
                        UNITY_BUILD_RELOCATABLE ON)
  target_compile_options(_native PRIVATE $<${GRIDCADE_GNU_RELEASE}:-O2>)
  install(TARGETS _native DESTINATION gridcade COMPONENT python EXCLUDE_FROM_ALL)
  include(${PROJECT_SOURCE_DIR}/cmake/loading.cmake)
endif()
