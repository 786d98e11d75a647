#include "envs/base/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <limits>
#include <memory>
#include <system_error>

#include "envs/base/errors.h"
#include "envs/base/platform_system.h"

namespace gridcade {
namespace {

[[noreturn]] void Refuse(std::string_view what, std::string_view text, std::string_view allowed) {
  constexpr size_t kShownBytes = 60;
  throw std::invalid_argument(
      Concat(what, " is '", text.size() > kShownBytes ? "..." : text, "'; it must be ", allowed));
}

bool ReadWhole(const std::string& text, auto& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end;
}

// Writes out 1e6, 2.5e3, 1_000 and 1000.0, with no rounding. Other text stays as it is, 1.000 too,
// which is a thousand to some people.
std::string PlainDigits(std::string text) {
  std::erase(text, '_');
  const size_t mark = text.find_first_of("eE");
  if (mark == text.npos) return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  uint8_t zeros = 0;
  if (!ReadWhole(text.substr(mark + 1 + (text[mark + 1] == '+')), zeros)) return text;
  std::string digits = text.substr(0, mark);
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  if (digits.find_first_of("0123456789") == digits.npos || digits.size() > point + zeros)
    return text;
  digits.resize(point + zeros, '0');
  return digits;
}

template <class Integer>
Integer ParseInteger(std::string_view what, std::string_view text, Integer min, Integer max) {
  Integer value = 0;
  if (!ReadWhole(PlainDigits(std::string(text)), value) || value < min || value > max) {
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

std::string Folded(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') {
      folded += static_cast<char>(c - 'A' + 'a');
    } else if (c != '-' && c != '_' && c != ' ') {
      folded += c;
    }
  }
  return folded;
}

std::string ShortestText(double number) {
  std::array<char, 32> text{};
  // Adding zero turns -0 into 0.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number + 0.0).ptr};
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
                std::span<const std::string_view> choices) {
  const auto choice = std::ranges::find(choices, Folded(text), Folded);
  if (choice == choices.end()) Refuse(what, text, "one of: " + ListOf(choices));
  return static_cast<int>(choice - choices.begin());
}

std::string ReadFile(const std::string& path, size_t max_bytes) {
  if (path.find('\0') != std::string::npos) throw BadFile("a path can't hold a NUL character");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(OpenToRead(path), std::fclose);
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
