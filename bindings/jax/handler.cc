#include "bindings/jax/handler.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

#include "envs/pure/pure_game.h"

namespace gridcade::xla {
namespace {

constexpr int kInputs = 4;
constexpr int kOutputs = 8;

Error* Fail(const CallFrame& frame, int code, const char* message) {
  NewError arguments = {{sizeof(NewError)}, message, code};
  return frame.api->new_error(&arguments);
}

template <size_t Count>
std::array<pure::Array, Count> ArraysOf(const Buffers& buffers) {
  std::array<pure::Array, Count> arrays;
  std::transform(buffers.items, buffers.items + Count, arrays.begin(), [](const Buffer* buffer) {
    const std::span dimensions(buffer->dimensions, buffer->rank);
    return pure::Array{buffer->data, std::accumulate(dimensions.begin(), dimensions.end(),
                                                     int64_t{1}, std::multiplies())};
  });
  return arrays;
}

std::span<const int64_t> AttributeOf(const CallFrame& frame) {
  const Attributes& attributes = frame.attributes;
  if (attributes.count != 1 || attributes.kinds[0] != kArrayAttribute) return {};
  const auto& array = *static_cast<const ArrayAttribute*>(attributes.items[0]);
  return {static_cast<const int64_t*>(array.data), array.type == kInt64 ? array.count : 0};
}

}  // namespace

Error* RunOnCpu(const CallFrame* given) {
  const CallFrame& frame = *given;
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
  const std::span<const int64_t> attribute = AttributeOf(frame);
  if (attribute.empty() || frame.inputs.count != kInputs || frame.outputs.count != kOutputs) {
    return Fail(frame, kInvalidArgument, "only gridcade.jax can call this function");
  }
  try {
    const auto inputs = ArraysOf<kInputs>(frame.inputs);
    const auto outputs = ArraysOf<kOutputs>(frame.outputs);
    // XLA is asked to give the states in place, but need not.
    if (inputs.back().data != outputs.front().data && inputs.back().size == outputs.front().size) {
      std::copy_n(static_cast<const uint32_t*>(inputs.back().data), inputs.back().size,
                  static_cast<uint32_t*>(outputs.front().data));
    }
    pure::PureGame& game = pure::PureGame::WithId(attribute.front());
    game.Run(game.Bind(attribute.subspan(1), std::span(inputs).first(kInputs - 1), outputs));
    return nullptr;
  } catch (const std::invalid_argument& error) {
    return Fail(frame, kInvalidArgument, error.what());
  } catch (const std::exception& error) {
    return Fail(frame, kInternal, error.what());
  }
}

}  // namespace gridcade::xla
