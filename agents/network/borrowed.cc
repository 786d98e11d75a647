#include "agents/network/borrowed.h"

#include <algorithm>
#include <mutex>

#include "agents/network/workers.h"

namespace gridcade::learn {

// One pass's share of a batch.
struct Tape::Part {
  int64_t first = 0;
  Samples samples;
  Pass pass;
  Matrix row_gradient;

  // A few parts wait here with their memory, since a new page costs more than the work on it. A
  // thread that finds the list in use does without, so that a fork can't leave a child waiting.
  struct Spare {
    static constexpr size_t kMost = 32;
    static Spare& Get() {
      static Spare& spare = *new Spare();  // It is never freed, since tapes may outlast it.
      return spare;
    }

    std::mutex mutex;
    std::vector<std::unique_ptr<Part>> parts;
  };
};

namespace {

// A convolution finds more that repeats in a larger pass. Rows are fastest while a pass stays in
// the first-level cache.
constexpr int kSparsePassSize = 128;

}  // namespace

Tape::Tape() = default;

Tape::~Tape() {
  Part::Spare& spare = Part::Spare::Get();
  const std::unique_lock lock(spare.mutex, std::try_to_lock);
  for (; lock && !parts_.empty() && spare.parts.size() < Part::Spare::kMost; parts_.pop_back()) {
    spare.parts.push_back(std::move(parts_.back()));
  }
}

BorrowedNetwork::BorrowedNetwork(const NetworkShape& shape, PlanesLayout layout)
    : architecture_(shape), reader_(shape, layout) {}

void BorrowedNetwork::Forward(const ObsBatch& obs, std::span<const float* const> weights,
                              float* outputs, Tape* tape, int threads) const {
  const int64_t most = architecture_.shape().convolution ? kMaxPlaceSamples : kSparsePassSize;
  const auto passes = static_cast<int>((obs.size + most - 1) / most);
  if (tape) {
    Tape::Part::Spare& spare = Tape::Part::Spare::Get();
    const std::unique_lock lock(spare.mutex, std::try_to_lock);
    for (; lock && std::ssize(tape->parts_) < passes && !spare.parts.empty();
         spare.parts.pop_back()) {
      tape->parts_.push_back(std::move(spare.parts.back()));
    }
    while (std::ssize(tape->parts_) < passes)
      tape->parts_.push_back(std::make_unique<Tape::Part>());
  }
  const Addresses<const float> own = Loaded(weights);
  Workers::OfThisThread(threads).ForEachOrThrow(passes, [&](int index) {
    thread_local Tape::Part untaped;
    Tape::Part& part = tape ? *tape->parts_[index] : untaped;
    const int64_t first = part.first = obs.size * index / passes;
    reader_.Read(obs, first, static_cast<int>(obs.size * (index + 1) / passes - first),
                 part.samples);
    architecture_.Forward(FastestKernels(), own, {part.samples.lists}, part.pass);
    const Matrix& result = part.pass.outputs();
    for (int i = 0; i < result.rows; ++i) {
      std::copy_n(result.row(i), result.columns, outputs + (first + i) * result.columns);
    }
  });
}

void BorrowedNetwork::Backward(Tape& tape, std::span<const float* const> weights,
                               const float* gradient, std::span<float* const> gradients,
                               int threads) const {
  const Kernels& kernels = FastestKernels();
  const Parameters& parameters = architecture_.parameters();
  const size_t table_size = architecture_.table_size();
  const auto passes = static_cast<int>(tape.parts_.size());
  threads = std::clamp(passes, 1, threads);

  // The first pass writes the totals. Each other one writes a block, which is then added in turn.
  thread_local Floats padded;
  thread_local Floats own_blocks;
  Grow(padded, parameters.num_weights());
  Grow(own_blocks, (passes > 1) * threads * architecture_.dense_size());
  float* const blocks = own_blocks.data();
  Addresses<float> totals;
  for (size_t i = 0; i < parameters.size(); ++i) {
    totals[i] = parameters[i].is_as_stored() ? gradients[i] : &padded[parameters[i].at];
    if (passes == 0 || parameters[i].at < table_size)
      std::fill_n(totals[i], parameters[i].size(), 0.0F);
  }
  const auto targets_of = [&](int pass) {
    return pass == 0
               ? totals
               : architecture_.InDenseBlock(blocks + pass % threads * architecture_.dense_size());
  };
  const Addresses<const float> own = Loaded(weights);
  for (int first = 0; first < passes; first += threads) {
    const int count = std::min(threads, passes - first);
    Workers::OfThisThread(threads).ForEachOrThrow(count, [&](int index) {
      Tape::Part& part = *tape.parts_[first + index];
      const Matrix slopes = part.pass.NewGradient();
      for (int i = 0; i < slopes.rows; ++i) {
        std::copy_n(gradient + (part.first + i) * slopes.columns, slopes.columns, slopes.row(i));
      }
      part.row_gradient =
          architecture_.Backward(kernels, own, targets_of(first + index), part.pass);
    });
    for (int pass = std::max(first, 1); pass < first + count; ++pass) {
      const Addresses<float> added = targets_of(pass);
      for (size_t i = table_size > 0; i < parameters.size(); ++i) {
        kernels.add(added[i], static_cast<int>(parameters[i].size()), totals[i]);
      }
    }
  }

  std::vector<uint8_t> listed(architecture_.shape().num_rows());
  for (int pass = 0; table_size > 0 && pass < passes; ++pass) {
    const Tape::Part& part = *tape.parts_[pass];
    const Matrix& sums = part.row_gradient;
    kernels.add_to_rows(sums.values, sums.stride(), part.samples.lists.data(), sums.rows,
                        sums.stride(), totals[0], listed.data());
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].is_as_stored()) parameters[i].Store(totals[i], gradients[i]);
  }
}

Addresses<const float> BorrowedNetwork::Loaded(std::span<const float* const> stored) const {
  thread_local Floats padded;
  Addresses<const float> own;
  const Parameters& parameters = architecture_.parameters();
  size_t used = 0;
  for (const Parameter& parameter : parameters)
    used += parameter.is_as_stored() ? 0 : parameter.size();
  Grow(padded, used);
  float* to = padded.data();
  for (size_t i = 0; i < parameters.size(); ++i) {
    own[i] = parameters[i].is_as_stored() ? stored[i] : to;
    if (parameters[i].is_as_stored()) continue;
    parameters[i].Load(stored[i], to);
    to += parameters[i].size();
  }
  return own;
}

}  // namespace gridcade::learn
