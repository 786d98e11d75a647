#include "bindings/jax/handler.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

#include "bindings/painter.h"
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

// XLA sorts the attributes by name. The result is empty if this one is not an array of that type.
template <class T>
std::span<const T> AttributeOf(const CallFrame& frame, int index, int type) {
  const Attributes& attributes = frame.attributes;
  if (index >= attributes.count || attributes.kinds[index] != kArrayAttribute) return {};
  const auto& array = *static_cast<const ArrayAttribute*>(attributes.items[index]);
  return {static_cast<const T*>(array.data), array.type == type ? array.count : 0};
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
  const auto header = AttributeOf<int64_t>(frame, 0, kInt64);
  const auto spec = AttributeOf<char>(frame, 1, kUint8);
  if (spec.empty() || frame.inputs.count != kInputs || frame.outputs.count != kOutputs) {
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
    const auto game = pure::PureGame::FromSpec({spec.data(), spec.size()}, kPainterIfBuilt);
    game->Run(game->Bind(header, std::span(inputs).first(kInputs - 1), outputs));
    return nullptr;
  } catch (const std::invalid_argument& error) {
    return Fail(frame, kInvalidArgument, error.what());
  } catch (const std::exception& error) {
    return Fail(frame, kInternal, error.what());
  }
}

}  // namespace gridcade::xla
