# Run as a script. Writes OUTPUT, which defines ShippedFile over the bytes of FILES.
set(text [=[
#include "agents/learn/shipped.h"

using namespace std::string_view_literals;

std::string_view gridcade::learn::ShippedFile([[maybe_unused]] std::string_view name) {
]=])
foreach(file ${FILES})
  cmake_path(GET file STEM name)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND text "  if (name == \"${name}\") return \"${bytes}\"sv;\n")
endforeach()
file(WRITE ${OUTPUT} "${text}  return {};\n}\n")
