#include "bindings/jax/conv_dense.h"

#include <cstring>
#include <deque>
#include <mutex>

#include "agents/network/borrowed.h"
#include "agents/network/workers.h"
#include "bindings/jax/foreign_call.h"
#include "envs/engine.h"

namespace gridcade::xla {
namespace {

using OwnedTape = std::unique_ptr<learn::Tape>;

constexpr float kFlaxVarianceFloor = 1e-6F;

// The tapes of the latest forward calls.
class RecentTapes {
 public:
  static RecentTapes& Get() {
    static RecentTapes& tapes = *new RecentTapes();  // It is never freed, since XLA may outlast it.
    return tapes;
  }

  uint64_t Keep(OwnedTape tape, int64_t samples) {
    const std::scoped_lock lock(mutex_);
    for (; !kept_.empty() && (kept_.size() == kMostTapes || samples_ + samples > kMostSamples);
         kept_.pop_front()) {
      samples_ -= kept_.front().samples;
    }
    samples_ += samples;
    return kept_.emplace_back(Entry{++last_ticket_, samples, std::move(tape)}).ticket;
  }

  // The result is null if the tape is gone.
  OwnedTape Take(uint64_t ticket) {
    const std::scoped_lock lock(mutex_);
    const auto entry = std::ranges::find(kept_, ticket, &Entry::ticket);
    if (entry == kept_.end()) return nullptr;
    OwnedTape tape = std::move(entry->tape);
    samples_ -= entry->samples;
    kept_.erase(entry);
    return tape;
  }

 private:
  static constexpr size_t kMostTapes = 128;
  static constexpr int64_t kMostSamples = 1 << 15;

  struct Entry {
    uint64_t ticket;
    int64_t samples;
    OwnedTape tape;
  };

  std::mutex mutex_;
  std::deque<Entry> kept_;
  int64_t samples_ = 0;
  uint64_t last_ticket_ = FreshEntropy();  // So a ticket from another process names nothing.
};

// One of the independent calls.
struct Share {
  // Its part of a buffer that has `size` items for each call.
  template <class T>
  T* Of(const Buffer* buffer, int64_t size) const {
    RequireOurCall(ProductOf(ShapeOf(*buffer)) == calls * size &&
                   (buffer->type == kFloat32 || !std::is_same_v<T, float>));
    return static_cast<T*>(buffer->data) + call * size;
  }

  int64_t call;
  int64_t calls;
};

void RunConvDense(const CallFrame& frame) {
  const std::span inputs(frame.inputs.items, frame.inputs.count);
  const std::span outputs(frame.outputs.items, frame.outputs.count);
  const bool is_backward = outputs.size() > 2;
  const size_t count = is_backward ? outputs.size() : inputs.size() - 1;
  RequireOurCall((count == 4 || count == 6) && inputs.size() == count + (is_backward ? 3 : 1) &&
                 !outputs.empty() && inputs[0]->rank >= 4 && inputs[1]->rank == inputs[0]->rank &&
                 inputs[count]->rank > 0);
  const auto obs = ShapeOf(*inputs[0]).last<4>();
  const auto kernel = ShapeOf(*inputs[1]).last<4>();
  const int64_t calls = ProductOf(ShapeOf(*inputs[0]).first(inputs[0]->rank - 4));
  const auto small = [](int64_t size) {
    return static_cast<int>(std::min<int64_t>(size, 1 << 20));
  };
  const PlanesShape planes = {small(obs[3]), small(obs[1]), small(obs[2])};
  const learn::BorrowedNetwork network(
      {.num_outputs = small(ShapeOf(*inputs[count]).back()),
       .is_normalised = count == 6,
       .convolution = {{planes, small(kernel[3]), small(kernel[0])}},
       .variance_floor = kFlaxVarianceFloor},
      learn::PlanesLayout::kChannelsLast);
  const learn::Parameters& parameters = network.architecture().parameters();
  const int64_t num_outputs = obs[0] * network.architecture().shape().num_outputs;

  static const int cpus = std::min(AvailableCpus(), kMaxThreads);
  const int threads = calls > 1 ? 1 : cpus;
  learn::Workers::OfThisThread(cpus).ForEachOrThrow(static_cast<int>(calls), [&](int call) {
    const Share share = {call, calls};
    const int64_t cells = obs[0] * planes.cells();
    learn::ObsBatch batch = {share.Of<uint8_t>(inputs[0], cells), obs[0], planes.cells()};
    if (inputs[0]->type == kFloat32) batch.values = share.Of<float>(inputs[0], cells);
    std::vector<const float*> weights;
    std::vector<float*> gradients;
    for (size_t i = 0; i < count; ++i) {
      const auto size = static_cast<int64_t>(learn::CountOf(parameters[i].shape));
      weights.push_back(share.Of<float>(inputs[i + 1], size));
      if (is_backward) gradients.push_back(share.Of<float>(outputs[i], size));
    }
    uint64_t ticket = 0;
    if (is_backward) std::memcpy(&ticket, share.Of<uint32_t>(inputs.back(), 2), sizeof(ticket));
    OwnedTape tape = is_backward ? RecentTapes::Get().Take(ticket) : nullptr;
    if (!tape) {
      if (outputs.size() > 1) tape = std::make_unique<learn::Tape>();
      std::vector<float> unused(is_backward ? num_outputs : 0);
      float* const out = is_backward ? unused.data() : share.Of<float>(outputs[0], num_outputs);
      network.Forward(batch, weights, out, tape.get(), threads);
    }
    if (is_backward) {
      network.Backward(*tape, weights, share.Of<float>(inputs[count + 1], num_outputs), gradients,
                       threads);
    } else if (tape) {
      ticket = RecentTapes::Get().Keep(std::move(tape), obs[0]);
      std::memcpy(share.Of<uint32_t>(outputs[1], 2), &ticket, sizeof(ticket));
    }
  });
}

}  // namespace

Error* ConvDense(const CallFrame* given) {
  return Handle(*given, [&] { RunConvDense(*given); });
}

}  // namespace gridcade::xla
