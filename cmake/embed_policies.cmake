# Run as a script. Writes OUTPUT, which defines ShippedFile over the bytes of FILES.
set(text [=[
#include "agents/learn/shipped.h"

std::string_view gridcade::learn::ShippedFile([[maybe_unused]] std::string_view name) {
]=])
foreach(file ${FILES})
  cmake_path(GET file STEM name)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  # Numbers, since MSVC takes no string this long, and of eight bytes, which compile faster.
  string(REPEAT "(..)" 8 word)
  string(REGEX REPLACE ${word} "0x\\8\\7\\6\\5\\4\\3\\2\\1,\n" words "${bytes}0000000000000000")
  string(REGEX REPLACE ",\n0*$" "" words "${words}")
  string(APPEND text "  if (name == \"${name}\") {\n"
                     "    static const unsigned long long words[] = {${words}};\n"
                     "    return {reinterpret_cast<const char*>(words), ${size}};\n  }\n")
endforeach()
file(WRITE ${OUTPUT} "${text}  return {};\n}\n")
