#include "bindings/jax/handler.h"

#include <algorithm>
#include <array>
#include <span>

#include "bindings/jax/foreign_call.h"
#include "bindings/painter.h"
#include "envs/pure/pure_game.h"

namespace gridcade::xla {
namespace {

constexpr int kInputs = 4;
constexpr int kOutputs = 8;

template <size_t Count>
std::array<pure::Array, Count> ArraysOf(const Buffers& buffers) {
  std::array<pure::Array, Count> arrays;
  std::transform(buffers.items, buffers.items + Count, arrays.begin(), [](const Buffer* buffer) {
    return pure::Array{buffer->data, ProductOf(ShapeOf(*buffer))};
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
  return Handle(frame, [&] {
    const auto header = AttributeOf<int64_t>(frame, 0, kInt64);
    const auto spec = AttributeOf<char>(frame, 1, kUint8);
    RequireOurCall(!spec.empty() && frame.inputs.count == kInputs &&
                   frame.outputs.count == kOutputs);
    const auto inputs = ArraysOf<kInputs>(frame.inputs);
    const auto outputs = ArraysOf<kOutputs>(frame.outputs);
    // XLA is asked to give the states in place, but need not.
    if (inputs.back().data != outputs.front().data && inputs.back().size == outputs.front().size) {
      std::copy_n(static_cast<const uint32_t*>(inputs.back().data), inputs.back().size,
                  static_cast<uint32_t*>(outputs.front().data));
    }
    const auto game = pure::PureGame::FromSpec({spec.data(), spec.size()}, kPainterIfBuilt);
    game->Run(game->Bind(header, std::span(inputs).first(kInputs - 1), outputs));
  });
}

}  // namespace gridcade::xla
