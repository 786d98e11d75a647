gridcade_sources(sources *.cc)
list(REMOVE_ITEM sources learn/kernels.cc)
add_library(gridcade_agents STATIC ${sources})
gridcade_add_part(gridcade_agents expert agents/each_expert.h)
target_link_libraries(gridcade_agents PUBLIC gridcade_envs
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

set(policies "")
foreach(game ${GRIDCADE_GAMES})
  file(GLOB own CONFIGURE_DEPENDS learn/policies/${game}-v*.safetensors)
  list(APPEND policies ${own})
endforeach()
set(shipped ${CMAKE_CURRENT_BINARY_DIR}/shipped.cc)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_policies.cmake)
add_custom_command(OUTPUT ${shipped} DEPENDS ${embed} ${policies} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${shipped} "-DFILES=${policies}" -P ${embed})
target_sources(gridcade_agents PRIVATE ${shipped})

# Compiles the learner's kernels with the flags that follow. learn/kernels.cc says why each variant
# has its own namespace for Eigen and is optimised in every type of build.
function(gridcade_kernels variant)
  set(target gridcade_kernels_${variant})
  add_library(${target} OBJECT learn/kernels.cc)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE GRIDCADE_KERNELS=k${variant}Kernels
                             Eigen=GridcadeEigen${variant} EIGEN_NO_DEBUG EIGEN_DONT_PARALLELIZE)
  target_compile_options(${target} PRIVATE -O2 ${ARGN})
  target_sources(gridcade_agents PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

gridcade_kernels(Portable)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" GRIDCADE_FOR_X86)
if(GRIDCADE_FOR_X86)
  gridcade_kernels(Avx2 -mavx2 -mfma)
  # GCC 12 warns about its own AVX-512 header.
  gridcade_kernels(Avx512 -mavx512f -mavx512dq -mfma -Wno-uninitialized
                   $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  set_property(SOURCE learn/kernel_choice.cc PROPERTY COMPILE_DEFINITIONS GRIDCADE_HAS_AVX_KERNELS)
endif()
