gridcade_sources(sources *.cc)
list(REMOVE_ITEM sources network/kernels.cc)
gridcade_library(gridcade_agents ${sources})
gridcade_add_tables(gridcade_agents expert ExpertTable agents/scripted/expert.h)
target_link_libraries(gridcade_agents PUBLIC gridcade_envs
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

option(GRIDCADE_EMBED_POLICIES "Build the trained policies into the library" ON)
set(policies "")
if(GRIDCADE_EMBED_POLICIES)
  foreach(game ${GRIDCADE_GAMES})
    file(GLOB own CONFIGURE_DEPENDS learn/policies/${game}-v*.safetensors)
    list(APPEND policies ${own})
  endforeach()
endif()
set(shipped ${CMAKE_CURRENT_BINARY_DIR}/shipped.cc)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_policies.cmake)
add_custom_command(OUTPUT ${shipped} DEPENDS ${embed} ${policies} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${shipped} "-DFILES=${policies}" -P ${embed})
target_sources(gridcade_agents PRIVATE ${shipped})

# network/kernels.cc says why each variant has its own namespace for Eigen and is optimised in every
# type of build.
set(variants Portable)
if(GRIDCADE_WITH_AVX)
  list(APPEND variants Avx2 Avx512)
endif()
foreach(variant ${variants})
  set(target gridcade_kernels_${variant})
  gridcade_kernels(gridcade_agents ${target} network/kernels.cc ${variant} Kernels)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE Eigen=GridcadeEigen${variant} EIGEN_NO_DEBUG
                             EIGEN_DONT_PARALLELIZE)
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O2>)
endforeach()
