# The host's side is plain C++. nvcc makes only GPU code, one image for each game, which is embedded.
find_package(CUDAToolkit 12.8 REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
find_program(GRIDCADE_BIN2C bin2c HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)

add_library(gridcade_cuda STATIC cuda_batch.cc cuda_pure.cc device.cc device_game.cc)
target_link_libraries(gridcade_cuda PUBLIC gridcade_pure PRIVATE CUDA::cudart_static)
target_compile_definitions(gridcade_cuda PUBLIC GRIDCADE_HAS_CUDA)

set(envs ${PROJECT_SOURCE_DIR}/envs)
set(check ${PROJECT_SOURCE_DIR}/cmake/check_device_code.py)
set(includes "")
set(lookups "")
foreach(game ${GRIDCADE_GAMES})
  # Level files and checks of snapshots stay on the host.
  get_filename_component(folder ${GRIDCADE_${game}_rules} DIRECTORY)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/(expert|scene|level_file|check)\\.cc$")
  list(PREPEND sources ${GRIDCADE_${game}_rules})
  list(APPEND sources ${envs}/maze/generator.cc ${envs}/obs/objects.cc ${envs}/obs/sparse.cc)
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${sources})
  string(APPEND text "namespace gridcade::${game} { using Registered = NewestOr<Newest, Game>; }\n"
                     "#define GRIDCADE_GAME ${game}::Registered\n")
  set(built ${CMAKE_CURRENT_BINARY_DIR}/${game})
  file(CONFIGURE OUTPUT ${built}/game_sources.h CONTENT "@text@" @ONLY)

  # The warnings that are turned off come from marking a definition but not its declaration, and
  # from the host's functions, which are not compiled here.
  add_custom_command(
    OUTPUT ${built}/image.h DEPFILE ${built}/kernels.d DEPENDS kernels.cu ${check}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++20 -DNDEBUG -arch=${GRIDCADE_CUDA_ARCH}
            -ccbin ${CMAKE_CXX_COMPILER} --expt-relaxed-constexpr
            -diag-suppress 177,20039,20040,20091,20094 -keep -keep-dir ${built}
            -I${PROJECT_SOURCE_DIR} -I${GRIDCADE_GENERATED} -I${built}
            -MD -MF ${built}/kernels.d -MT ${built}/image.h
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${built}/kernels.fatbin
    COMMAND ${Python_EXECUTABLE} ${check} ${game} ${built}
    COMMAND ${GRIDCADE_BIN2C} --const --static --type longlong --padd 0 --name ${game}_image
            ${built}/kernels.fatbin > ${built}/image.h
    COMMENT "Building ${game} for the GPU" VERBATIM)
  target_sources(gridcade_cuda PRIVATE ${built}/image.h)
  string(APPEND includes "#include \"${built}/image.h\"\n")
  string(APPEND lookups "  if (game == \"${game}\") return ${game}_image;\n")
endforeach()

file(CONFIGURE OUTPUT images.cc @ONLY CONTENT [[
#include "envs/cuda/device.h"
@includes@
const void* gridcade::cuda::ImageOf(std::string_view game) {
@lookups@  return nullptr;
}
]])
target_sources(gridcade_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/images.cc)
