gridcade_sources(sources *.cc)
list(FILTER sources EXCLUDE REGEX "^pure/|^obs/expand_kernels")
gridcade_library(gridcade_envs ${sources})

# Only the Python extension uses it.
add_library(gridcade_pure STATIC EXCLUDE_FROM_ALL pure/pure_game.cc pure/steps.cc)
target_link_libraries(gridcade_pure PUBLIC gridcade_envs)

set(variants "")
if(GRIDCADE_WITH_AVX)
  set(variants Avx2 Avx512)
elseif(GRIDCADE_WITH_NEON)
  set(variants Neon)
endif()
foreach(variant ${variants})
  gridcade_kernels(gridcade_envs gridcade_expand_${variant} obs/expand_kernels.cc ${variant} Expand)
endforeach()

gridcade_add_tables(gridcade_envs rules GameTable envs/core/fill_table.h)
foreach(game ${GRIDCADE_GAMES})
  gridcade_embed_level(${game})
  if(GRIDCADE_${game}_folder)
    file(GLOB others ${GRIDCADE_${game}_folder}/*.cc)
    list(FILTER others EXCLUDE REGEX "/(expert|scene)\\.cc$")
    target_sources(gridcade_envs PRIVATE ${others})
  endif()
endforeach()

target_include_directories(gridcade_envs PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${GRIDCADE_GENERATED}>")
target_include_directories(gridcade_envs SYSTEM PRIVATE ${GRIDCADE_UTF8_HEADERS})
# So that a program that only steps the rules can leave the rest out.
target_compile_options(gridcade_envs PRIVATE
                       "$<$<PLATFORM_ID:Linux>:-ffunction-sections;-fdata-sections>")
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Here GCC relies on which registers an inline function uses, though the linker may take another
  # file's copy of it.
  target_compile_options(gridcade_envs PUBLIC -fno-ipa-ra)
endif()
target_compile_features(gridcade_envs PUBLIC cxx_std_20)
target_link_libraries(gridcade_envs PUBLIC Threads::Threads Eigen3::Eigen)
