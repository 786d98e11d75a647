gridcade_sources(sources *.cc)
list(FILTER sources EXCLUDE REGEX "^pure/|^obs/expand_kernels")
add_library(gridcade_envs STATIC ${sources})

# Only the Python extension uses it.
add_library(gridcade_pure STATIC EXCLUDE_FROM_ALL pure/pure_game.cc)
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

set(aliases "")
foreach(game ${GRIDCADE_GAMES})
  gridcade_embed_level(${game})
  gridcade_add_entry(gridcade_envs ${game})
  string(APPEND aliases "namespace gridcade::${game} { using Registered = NewestOr<Newest, Game>; }\n")
endforeach()
list(TRANSFORM GRIDCADE_GAMES APPEND "::Registered" OUTPUT_VARIABLE types)
list(JOIN types ", " types)
gridcade_add_part(gridcade_envs rules envs/each_game.h
                  "${aliases}#define GRIDCADE_NEWEST_GAMES ${types}\n")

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
