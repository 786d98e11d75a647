#include "envs/base/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <limits>
#include <memory>
#include <system_error>

#include "envs/base/errors.h"

namespace gridcade {
namespace {

[[noreturn]] void Refuse(std::string_view what, std::string_view text, std::string_view allowed) {
  constexpr size_t kShownBytes = 60;
  throw std::invalid_argument(
      Concat(what, " is '", text.size() > kShownBytes ? "..." : text, "'; it must be ", allowed));
}

template <class Integer>
Integer ParseInteger(std::string_view what, std::string_view text, Integer min, Integer max) {
  Integer value = 0;
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error != std::errc() || stop != end || value < min || value > max) {
    Refuse(what, text, Concat("an integer from ", min, " to ", max));
  }
  return value;
}

}  // namespace

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

int64_t ParseInt(std::string_view what, std::string_view text, int64_t min, int64_t max) {
  return ParseInteger(what, text, min, max);
}

uint64_t ParseSeed(std::string_view what, std::string_view text) {
  return ParseInteger<uint64_t>(what, text, 0, std::numeric_limits<uint64_t>::max());
}

double ParseReal(std::string_view what, std::string_view text, double min, double max) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof() || value < min || value > max) {
    Refuse(what, text, Concat("a number from ", min, " to ", max));
  }
  return value;
}

int ParseChoice(std::string_view what, std::string_view text,
                std::initializer_list<std::string_view> choices) {
  const auto* choice = std::find(choices.begin(), choices.end(), text);
  if (choice == choices.end()) Refuse(what, text, "one of: " + ListOf(choices));
  return static_cast<int>(choice - choices.begin());
}

std::string ReadFile(const std::string& path, size_t max_bytes) {
  if (path.find('\0') != std::string::npos) throw BadFile("a path can't hold a NUL character");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string bytes(max_bytes + 1, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get())) {
    throw BadFile(Concat("can't read ", path, ": ", std::generic_category().message(errno)));
  }
  if (bytes.size() > max_bytes) {
    throw BadFile(Concat(path, " is too large; the limit is ", max_bytes / 1024, " KiB"));
  }
  return bytes;
}

}  // namespace gridcade
