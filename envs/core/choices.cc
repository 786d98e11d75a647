#include "envs/core/choices.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "envs/base/text.h"

namespace gridcade {
namespace {

std::string_view Stripped(std::string_view text, std::string_view edges) {
  text.remove_prefix(std::min(text.find_first_not_of(edges), text.size()));
  return text.substr(0, text.find_last_not_of(edges) + 1);
}

[[noreturn]] void RefuseForm(const Option& option, std::string_view text) {
  const std::string number = option.type == OptionType::kLevelRange
                                 ? ""
                                 : Concat("an integer from ", option.min, " to ", option.max, "; ");
  throw std::invalid_argument(Concat(option.name, " is '", text, "'; it must be ", number,
                                     "a range: START:STOP such as 1:5, or in Python range(1, 5); "
                                     "or a list such as 1,5,9"));
}

// Finds a dict, a list of lists or a list of ranges, whose parts would make no sense in an error.
bool IsOtherStructure(std::string_view text) {
  if (text.find(':') != text.npos) return text.find_first_of(",{}()[]<>") != text.npos;
  return Stripped(text, "[] ").find_first_of("{}()[]<>") != text.npos;
}

TypedChoices ReadRange(const Option& option, std::string_view text) {
  const std::string_view name = option.name;
  const auto parts = Split(text, ':');
  if (parts.size() != 2 && parts.size() != 3) RefuseForm(option, text);
  const int64_t first = ParseInt(Concat("the start of ", name), parts[0], option.min, option.max);
  const int64_t stop = ParseInt(Concat("the stop of ", name), parts[1], first + 1, INT64_MAX);
  const int64_t stride =
      parts.size() == 3 ? ParseInt(Concat("the step of ", name), parts[2], 1, INT64_MAX) : 1;
  const int64_t count = (stop - 1 - first) / stride + 1;
  const Choices range = {first, count > 1 ? stride : 1, count};
  const int64_t last = range.At(count - 1);
  ParseInt(Concat("the last of ", name), Concat(last), option.min, option.max);
  return {.text = Concat(first, ':', last + 1, range.stride > 1 ? Concat(':', stride) : ""),
          .choices = range};
}

// "1,5,9" or "[1, 5, 9]". A list of one keeps its comma, which tells it from a count.
TypedChoices ReadList(const Option& option, std::string_view text) {
  if (std::ranges::count(text, ',') >= kMaxListedChoices) {
    throw std::invalid_argument(
        Concat(option.name, " has more than ", kMaxListedChoices, " values; give a range"));
  }
  text = Stripped(text, "[] ");
  if (text.ends_with(',')) text.remove_suffix(1);
  if (text.empty()) throw std::invalid_argument(Concat(option.name, " is an empty list"));
  std::vector<int64_t> values;
  for (const std::string_view part : Split(text, ',')) {
    if (part.size() == 3 && part.starts_with('0')) {
      throw std::invalid_argument(
          Concat(option.name, " is '", text, "'; a comma makes a list, so write 1000 or 1_000"));
    }
    const std::string what = Concat(option.name, '[', values.size(), ']');
    values.push_back(ParseInt(what, Stripped(part, " "), option.min, option.max));
  }
  std::ranges::sort(values);
  TypedChoices value = {.list = std::make_shared<const std::vector<int64_t>>(std::move(values))};
  value.choices = {.count = std::ssize(*value.list), .list = value.list->data()};
  for (const int64_t number : *value.list) value.text += std::to_string(number) + ',';
  if (value.choices.count > 1) value.text.pop_back();
  return value;
}

}  // namespace

TypedChoices ReadChoices(const Option& option, std::string_view text) {
  if (IsOtherStructure(text)) RefuseForm(option, text);
  if (const std::string word = Folded(text); option.min == 0 && option.max == 1) {
    text = word == "true" ? "1" : word == "false" ? "0" : text;
  }
  const bool is_range = text.find(':') != text.npos;
  if (!is_range && text.find_first_of(",[") != text.npos) return ReadList(option, text);
  if (is_range || option.type == OptionType::kLevelRange) return ReadRange(option, text);
  const int64_t number = ParseInt(option.name, text, option.min, option.max);
  return {.text = std::to_string(number), .choices = {number}};
}

}  // namespace gridcade
