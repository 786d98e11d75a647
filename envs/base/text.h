// Small helpers for reading what users type and for wording errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace gridcade {

template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

std::vector<std::string_view> Split(std::string_view text, char separator);

// "a, b, c", from strings or from things that have a name.
template <class Range>
std::string ListOf(const Range& items) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += ", ";
    if constexpr (requires { item.name; }) {
      text += item.name;
    } else {
      text += item;
    }
  }
  return text;
}

// Gives lower case without '-', '_' and spaces, so that names match however they are typed.
std::string Folded(std::string_view name);

// The shortest text that ParseReal reads as the same number.
std::string ShortestText(double number);

// Each of these throws std::invalid_argument, which names `what`, the text and what is allowed.
// An integer may also be written as 1e6, 2.5e3, 1_000 or 1000.0.
int64_t ParseInt(std::string_view what, std::string_view text, int64_t min, int64_t max);
uint64_t ParseSeed(std::string_view what, std::string_view text);
double ParseReal(std::string_view what, std::string_view text, double min, double max);
int ParseChoice(std::string_view what, std::string_view text,
                std::span<const std::string_view> choices);

// A file's bytes. Throws BadFile if it can't be read or is longer than `max_bytes`.
std::string ReadFile(const std::string& path, size_t max_bytes);

}  // namespace gridcade
