#include "agents/network/arrays.h"

#include <array>
#include <cmath>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

std::string FormOf(const Array& array) {
  constexpr std::array kTypes = {"float32", "float64", "int64", "uint8"};
  std::vector<std::string> sizes;
  sizes.reserve(array.shape.size());
  for (const int64_t size : array.shape) sizes.push_back(std::to_string(size));
  return Concat(kTypes[array.values.index()], " of shape (", ListOf(sizes), ")");
}

}  // namespace

const Array& FindArray(const Arrays& arrays, const std::string& name) {
  const auto found = arrays.find(name);
  if (found == arrays.end()) throw std::invalid_argument(Concat("there is no array '", name, "'"));
  return found->second;
}

void CheckArray(const Arrays& arrays, const std::string& name, const Array& model, Sign sign) {
  const Array& array = FindArray(arrays, name);
  if (array.shape != model.shape || array.values.index() != model.values.index()) {
    throw std::invalid_argument(
        Concat(name, " is ", FormOf(array), "; it must be ", FormOf(model)));
  }
  const auto check_values = [&](const auto& values) {
    if (values.size() != CountOf(array.shape)) {
      throw std::invalid_argument(
          Concat(name, " is ", FormOf(array), ", but has ", values.size(), " values"));
    }
    for (const double value : values) {
      if (std::isfinite(value) && (value >= 0 || sign == Sign::kAny)) continue;
      throw std::invalid_argument(Concat(name, " holds ", value, "; its values must be finite",
                                         sign == Sign::kAny ? "" : " and not negative"));
    }
  };
  std::visit(check_values, array.values);
}

}  // namespace gridcade::learn
