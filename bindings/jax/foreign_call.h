// What every function that XLA calls has to do.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

#include "bindings/jax/xla_abi.h"

namespace gridcade::xla {

inline int64_t ProductOf(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

inline std::span<const int64_t> ShapeOf(const Buffer& buffer) {
  return {buffer.dimensions, static_cast<size_t>(buffer.rank)};
}

inline void RequireOurCall(bool is_ours) {
  if (!is_ours) throw std::invalid_argument("only gridcade.jax can call this function");
}

// Answers a question about the handler, or else calls `work` and turns what it throws into an
// error.
Error* Handle(const CallFrame& frame, const auto& work) {
  if (Extension* asked = frame.head.extensions; asked && asked->type == kMetadataExtension) {
    Metadata& metadata = *reinterpret_cast<MetadataExtension*>(asked)->metadata;
    // Minor versions only add to the interface, and nothing that they add is used.
    // The oldest XLA doesn't say here which it has.
    const int minor_number =
        frame.api ? std::min(frame.api->version.minor_number, kNewestMinorVersion) : 1;
    metadata.version = {{sizeof(Version)}, kMajorVersion, minor_number};
    metadata.traits = 0;
    return nullptr;
  }
  const auto fail = [&](int code, const std::exception& error) {
    NewError arguments = {{sizeof(NewError)}, error.what(), code};
    return frame.api->new_error(&arguments);
  };
  try {
    work();
    return nullptr;
  } catch (const std::invalid_argument& error) {
    return fail(kInvalidArgument, error);
  } catch (const std::exception& error) {
    return fail(kInternal, error);
  }
}

}  // namespace gridcade::xla
