// What a checkpoint holds of a learner. docs/formats.md lists the arrays.
#include "agents/learn/learner.h"

namespace gridcade::learn {

void Learner::Visit(auto& self, const auto& visit) {
  self.network_.Visit("network.", self.network_.weights, visit);
  Optimiser::Visit(self.optimiser_, self.network_, "optimiser.", visit);
  visit("reward.returns", {self.settings_.num_envs}, self.reward_scale_.returns.data());
  visit("reward.moments", {3}, self.reward_scale_.moments.data());
  visit("seed", {}, &self.seed_);
  visit("updates", {}, &self.updates_, Sign::kNotNegative);
  visit("progress", {}, &self.progress_, Sign::kNotNegative);
}

Arrays Learner::Save() const {
  Arrays state;
  Visit(*this, SaveTo{state});
  collector_.Save(state);
  return state;
}

void Learner::Load(const Arrays& state) {
  network_.CheckWeights("network.", state);
  Visit(*this, CheckIn{state});
  collector_.Load(state);
  Visit(*this, LoadFrom{state});
  collected_ = false;
}

}  // namespace gridcade::learn
