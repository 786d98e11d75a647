#include "bindings/native/outputs.h"

#include <algorithm>
#include <utility>

namespace gridcade::python {
namespace {

// Below this, malloc recycles memory well enough.
constexpr size_t kRecycledBytes = 64 * 1024;
// A plain loop needs one. A second covers a loop that also keeps the observation before.
constexpr size_t kMaxSpares = 2;

// The names in the order of InfoOutputs, and then those of their masks. They are never freed.
py::handle Key(int index) {
  static const auto keys = [] {
    const std::array names = {"score",  "lives",  "stage",  "level_id",
                              "_score", "_lives", "_stage", "_level_id"};
    std::array<PyObject*, names.size()> interned{};
    std::transform(names.begin(), names.end(), interned.begin(), PyUnicode_InternFromString);
    return interned;
  }();
  return keys[index];
}
constexpr int kFirstMaskKey = 4;

int NumKeys(const Engine& engine) { return engine.settings().levels.count > 0 ? 4 : 3; }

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

InfoArrays::InfoArrays(const Engine& engine)
    : arrays_{py::array_t<int64_t>(engine.num_envs()), py::array_t<int64_t>(engine.num_envs()),
              py::array_t<int64_t>(engine.num_envs()), py::array_t<int64_t>(engine.num_envs())},
      num_keys_(NumKeys(engine)) {}

InfoOutputs InfoArrays::outputs() {
  return {arrays_[0].mutable_data(), arrays_[1].mutable_data(), arrays_[2].mutable_data(),
          arrays_[3].mutable_data()};
}

py::dict InfoArrays::ToDict(const bool* present) && {
  py::dict info;
  const auto count = static_cast<int>(arrays_[0].size());
  for (int key = 0; key < num_keys_; ++key) {
    int64_t* values = arrays_[key].mutable_data();
    for (int slot = 0; present && slot < count; ++slot) {
      if (!present[slot]) values[slot] = 0;
    }
    info[Key(key)] = arrays_[key];
    info[Key(kFirstMaskKey + key)] = MaskArray(present, count);
  }
  return info;
}

py::dict SingleInfo(const Engine& engine, const std::array<int64_t, 4>& values) {
  py::dict info;
  for (int key = 0; key < NumKeys(engine); ++key) info[Key(key)] = values[key];
  return info;
}

py::array_t<bool> MaskArray(const bool* flags, int count) {
  py::array_t<bool> mask(count);
  if (flags) {
    std::copy_n(flags, count, mask.mutable_data());
  } else {
    std::fill_n(mask.mutable_data(), count, true);
  }
  return mask;
}

}  // namespace gridcade::python
