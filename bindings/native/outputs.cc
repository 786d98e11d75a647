#include "bindings/native/outputs.h"

#include <utility>

namespace gridcade::python {
namespace {

// Below this, malloc recycles memory well enough.
constexpr size_t kRecycledBytes = 64 * 1024;
// A plain loop needs one. A second covers a loop that also keeps the observation before.
constexpr size_t kMaxSpares = 2;

}  // namespace

ObsArrays::ObsArrays(const Engine& engine)
    : dtype_(engine.settings().obs.floats ? py::dtype::of<float>() : py::dtype::of<uint8_t>()),
      batch_shape_{engine.num_envs(), engine.obs_shape()[0], engine.obs_shape()[1],
                   engine.obs_shape()[2]},
      batch_bytes_(engine.num_envs() * engine.obs_bytes()),
      spares_(std::make_shared<Spares>()) {
  spares_->reserve(kMaxSpares);
  if (engine.settings().obs.kind == ObsKind::kSparse) {
    dtype_ = py::dtype::of<Feature>();
    batch_shape_.resize(2);
  } else if (engine.settings().obs.kind == ObsKind::kObjects) {
    dtype_ = py::dtype::of<int16_t>();
    batch_shape_.resize(3);
  }
}

py::array ObsArrays::NewBatch() const {
  if (batch_bytes_ < kRecycledBytes) return {dtype_, batch_shape_};
  struct Loan {
    Block block;
    std::weak_ptr<Spares> lender;
  };
  auto loan = std::make_unique<Loan>(Loan{nullptr, spares_});
  if (spares_->empty()) {
    loan->block = AllocateBlock(batch_bytes_);
  } else {
    loan->block = std::move(spares_->back());
    spares_->pop_back();
  }
  const py::capsule owner(loan.get(), [](void* pointer) {
    const std::unique_ptr<Loan> returned(static_cast<Loan*>(pointer));
    const std::shared_ptr<Spares> spares = returned->lender.lock();
    if (spares && spares->size() < kMaxSpares) spares->push_back(std::move(returned->block));
  });
  return {dtype_, batch_shape_, loan.release()->block.get(), owner};
}

py::array ObsArrays::NewSingle() const {
  return {dtype_, py::array::ShapeContainer(batch_shape_.begin() + 1, batch_shape_.end())};
}

}  // namespace gridcade::python
