# Turns the list of games into headers and source lists, so that no other file names every game.

if(NOT GRIDCADE_GAMES)
  set(GRIDCADE_GAMES ${GRIDCADE_ALL_GAMES})
endif()
set(GRIDCADE_GENERATED ${PROJECT_BINARY_DIR}/generated)

# Sets `result` to the files below the current folder that match the patterns, less those whose
# path names a game that is not being built.
function(gridcade_sources result)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  foreach(game ${GRIDCADE_ALL_GAMES})
    if(NOT game IN_LIST GRIDCADE_GAMES)
      list(FILTER files EXCLUDE REGEX ${game})
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Writes the header `name`, which includes `pattern` for each game that has such a file. <game>
# in the pattern stands for the game's name.
function(gridcade_include_each_game name pattern)
  set(text "#pragma once\n")
  foreach(game ${GRIDCADE_GAMES})
    string(REPLACE "<game>" ${game} header ${pattern})
    if(EXISTS ${PROJECT_SOURCE_DIR}/${header})
      string(APPEND text "#include \"${header}\"\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${GRIDCADE_GENERATED}/${name} CONTENT "@text@${ARGN}" @ONLY)
endfunction()

# Writes envs/<game>/built_in_level.h, which holds the text of envs/<game>/level.txt.
function(gridcade_embed_level game)
  set(source ${PROJECT_SOURCE_DIR}/envs/${game}/level.txt)
  if(EXISTS ${source})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/built_in_level.h.in
                   ${GRIDCADE_GENERATED}/envs/${game}/built_in_level.h @ONLY)
  endif()
endfunction()
