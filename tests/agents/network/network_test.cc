#include "agents/network/network.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <set>

#include "agents/learn/gradient.h"
#include "agents/learn/sampler.h"
#include "agents/network/policy.h"
#include "envs/base/rng.h"

namespace gridcade::learn {
namespace {

using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

// The widths take every size of block in the kernels, and the batch ends with a ragged pass.
const NetworkShape kShape = {40, {240, 80}, 6};

// The parameter says whether it is a Q-network.
class EitherNetwork : public ::testing::TestWithParam<bool> {
 protected:
  static NetworkShape Like(NetworkShape shape) {
    shape.is_normalised = GetParam();
    return shape;
  }
  static Head head() { return GetParam() ? Head::kActionValues : Head::kActorCritic; }
};
INSTANTIATE_TEST_SUITE_P(Kinds, EitherNetwork, ::testing::Bool());

constexpr int kSamples = kMaxPassSize + 19;

float Draw(Rng& rng) { return static_cast<float>(rng.Between(-1000, 1000)) / 1000; }

struct Problem {
  explicit Problem(const NetworkShape& shape) : network(shape, 1), obs(kSamples) {
    Rng rng(2);
    stored = network.Weights();
    for (auto& [name, array] : stored) {
      for (float& weight : Values(name)) weight += name == "rows.weight" ? 0 : 0.1F * Draw(rng);
    }
    network = Network(stored);
    for (std::vector<Feature>& features : obs) {
      // The last feature never occurs.
      for (Feature feature = 1; feature < shape.num_features - 1; ++feature) {
        if (rng.Chance(1, 4)) features.push_back(feature);
      }
    }
    obs[3].clear();
    for (const std::vector<Feature>& features : obs) samples.push_back(AsList(features));
  }

  // The loss is a sum of the outputs, each times this.
  static float Weight(int sample, int output) {
    Rng rng(sample * 100 + output);
    return Draw(rng);
  }

  std::vector<float>& Values(const std::string& name) {
    return std::get<std::vector<float>>(stored.at(name).values);
  }

  // Computes the network in doubles, with no kernel.
  std::vector<double> Outputs(int sample) {
    const auto layer = [&](const std::vector<double>& inputs, const std::string& name) {
      const float* weight = Values(name + ".weight").data();
      std::vector<double> sums(Values(name + ".bias").begin(), Values(name + ".bias").end());
      for (double& sum : sums) {
        for (const double input : inputs) sum += *weight++ * (input > 0 ? input : 0);
      }
      return sums;
    };
    const auto normalised = [&](std::vector<double> sums, const std::string& name) {
      if (!network.shape().is_normalised) return sums;
      const double size = static_cast<double>(sums.size());
      double mean = 0;
      double variance = 0;
      for (const double sum : sums) mean += sum / size;
      for (const double sum : sums) variance += (sum - mean) * (sum - mean) / size;
      const float* gain = Values(name + ".weight").data();
      const float* bias = Values(name + ".bias").data();
      for (double& sum : sums) sum = (sum - mean) / std::sqrt(variance + 1e-5) * *gain++ + *bias++;
      return sums;
    };
    std::vector<double> first(Values("bias").begin(), Values("bias").end());
    const std::vector<float>& rows = Values("rows.weight");
    for (const Feature feature : obs[sample]) {
      for (size_t i = 0; i < first.size(); ++i) first[i] += rows[feature * first.size() + i];
    }
    return layer(normalised(layer(normalised(first, "norm"), "hidden"), "hidden_norm"), "head");
  }

  double Slope(float& weight) {
    const auto loss_at = [&](float value) {
      weight = value;
      double loss = 0;
      for (int sample = 0; sample < kSamples; ++sample) {
        int output = 0;
        for (const double result : Outputs(sample)) loss += Weight(sample, output++) * result;
      }
      return loss;
    };
    const float was = weight;
    const float low = was - 1e-6F;
    const float high = was + 1e-6F;
    const double slope = (loss_at(high) - loss_at(low)) / (high - low);
    weight = was;
    return slope;
  }

  Gradient Differentiate(int threads = 2) const {
    const auto loss = [&](int first, int count, Pass& pass) {
      network.Forward({std::span(samples).subspan(first, count)}, pass);
      const Matrix slopes = pass.NewGradient();
      for (int i = 0; i < slopes.rows; ++i) {
        for (int at = 0; at < slopes.columns; ++at) slopes.row(i)[at] = Weight(first + i, at);
      }
    };
    Gradient gradient;
    Workers workers(threads);
    gradient.Compute(network, samples, kMaxPassSize, loss, workers);
    return gradient;
  }

  Network network;
  Arrays stored;
  std::vector<std::vector<Feature>> obs;
  std::vector<FeatureList> samples;
};

// The gradient of a feature's row.
std::vector<float> RowOf(const Gradient& gradient, Feature feature) {
  std::vector<float> row;
  for (const Gradient::Slice& slice : gradient.slices()) {
    const float* const first = &slice.rows[feature * slice.width];
    row.insert(row.end(), first, first + slice.width);
  }
  return row;
}

TEST_P(EitherNetwork, EveryKernelGivesTheOutputsOfPlainArithmetic) {
  Problem problem(Like(kShape));
  for (const Kernels* kernels : UsableKernels()) {
    problem.network.kernels = kernels;
    Pass pass;
    problem.network.Forward({std::span(problem.samples).first(19)}, pass);
    for (int i = 0; i < pass.size(); ++i) {
      const float* output = pass.outputs().row(i);
      for (const double expected : problem.Outputs(i)) EXPECT_NEAR(*output++, expected, 1e-5);
    }
  }
}

TEST(Kernels, SoftmaxGivesTheProbabilitiesOfPlainArithmetic) {
  constexpr int kRows = 5;
  constexpr int kColumns = 19;
  Rng rng(1);
  std::array<float, kRows * kColumns> logits;
  for (float& logit : logits) logit = 3 * Draw(rng);
  for (const Kernels* kernels : UsableKernels()) {
    auto log_probs = logits;
    auto probs = logits;
    kernels->softmax(logits.data(), kRows, kColumns, log_probs.data(), probs.data());
    for (int at = 0; at < kRows * kColumns; ++at) {
      double total = 0;
      for (int row = 0; row < kRows; ++row)
        total += std::exp(logits[row * kColumns + at % kColumns]);
      EXPECT_NEAR(log_probs[at], logits[at] - std::log(total), 1e-5);
      EXPECT_NEAR(probs[at], std::exp(logits[at]) / total, 1e-5);
    }
  }
}

TEST_P(EitherNetwork, APolicyWithMemoryGivesTheSameBitsWithEveryKernel) {
  NetworkShape shape = Like(kShape);
  shape.memory = 48;
  Problem problem(shape);
  std::set<std::vector<float>> results;
  for (const Kernels* kernels : UsableKernels()) {
    problem.network.kernels = kernels;
    const Policy policy(problem.network, head());
    Memory memory;
    for (const std::vector<Feature>& features : problem.obs) policy.Forward(features, &memory);
    ASSERT_EQ(memory.state.size(), 48);
    results.insert(memory.state);
  }
  EXPECT_EQ(results.size(), 1);
}

TEST_P(EitherNetwork, GradientsMatchFiniteDifferences) {
  const double tolerance = GetParam() ? 2e-3 : 1e-4;  // Normalising small sums makes large slopes.
  Problem problem(Like({12, {16, 16}, 4}));
  const Gradient gradient = problem.Differentiate();
  double squares = 0;
  const std::span dense(gradient.dense(), problem.network.architecture().dense_size());
  problem.network.Visit(
      "", dense, [&](const std::string& name, const auto&, const float* slopes, auto) {
        for (size_t at = 0; at < problem.Values(name).size(); ++at) {
          squares += std::pow(slopes[at], 2);
          if (at % 7 != 0 && name.ends_with(".weight") && name.find("norm") == name.npos) continue;
          EXPECT_NEAR(slopes[at], problem.Slope(problem.Values(name)[at]), tolerance) << name << at;
        }
      });
  ASSERT_EQ(gradient.features().size, 10);
  for (int place = 0; place < 10; ++place) {
    const Feature feature = gradient.features().features[place];
    const std::vector<float> row = RowOf(gradient, feature);
    for (const float slope : row) squares += std::pow(slope, 2);
    EXPECT_NEAR(row[place], problem.Slope(problem.Values("rows.weight")[feature * 16 + place]),
                tolerance);
  }
  EXPECT_NEAR(gradient.norm(), std::sqrt(squares), tolerance);
}

TEST_P(EitherNetwork, SlicesOfAnyWidthGiveTheSameBits) {
  const Problem problem(Like(kShape));
  const Gradient wide = problem.Differentiate(1);
  const Gradient narrow = problem.Differentiate(8);
  ASSERT_LT(wide.slices().size(), narrow.slices().size());
  EXPECT_EQ(wide.norm(), narrow.norm());
  EXPECT_EQ(RowOf(wide, 7), RowOf(narrow, 7));
  EXPECT_EQ(wide.SumOfSquares(7), narrow.SumOfSquares(7));
}

TEST_P(EitherNetwork, EveryKernelGivesThePortableGradientAndStep) {
  Problem problem(Like(kShape));
  const auto results_of = [&](const Kernels* kernels) {
    problem.network.kernels = kernels;
    const Gradient gradient = problem.Differentiate();
    const auto size = static_cast<int>(problem.network.architecture().dense_size());
    std::vector<float> means(size, 0.5F);
    std::vector<float> squares(size, 2.0F);
    std::vector<float> results(size);
    kernels->adam({0.5F, 0.1F, 0.2F, 2, 0.1F, 3, 0.01F}, gradient.dense(), size, means.data(),
                  squares.data(), results.data());
    results.insert(results.end(), gradient.dense(), gradient.dense() + size);
    for (Feature feature = 0; feature < kShape.num_features; ++feature) {
      std::ranges::copy(RowOf(gradient, feature), std::back_inserter(results));
    }
    results.push_back(static_cast<float>(gradient.norm() / 100));
    return results;
  };
  const std::vector<float> portable = results_of(UsableKernels().front());
  for (const Kernels* kernels : UsableKernels()) {
    EXPECT_THAT(results_of(kernels), Pointwise(FloatNear(GetParam() ? 2e-3F : 1e-4F), portable));
  }
}

TEST_P(EitherNetwork, APolicyGivesTheSameBitsWithEveryKernel) {
  Problem problem(Like(kShape));
  const auto outputs_of = [&](const Kernels* kernels) {
    problem.network.kernels = kernels;
    const Policy policy(problem.network, head());
    std::vector<float> outputs;
    for (const std::vector<Feature>& sample : problem.obs) {
      const PolicyOutput output = policy.Forward(sample);
      outputs.insert(outputs.end(), output.logits().begin(), output.logits().end());
      outputs.push_back(output.value());
    }
    return outputs;
  };
  const std::vector<float> portable = outputs_of(UsableKernels().front());
  const std::vector<double> outputs = problem.Outputs(0);
  const double shared = GetParam() ? outputs.back() : 0;
  const double best = *std::max_element(outputs.begin(), outputs.end() - 1) + shared;
  EXPECT_NEAR(portable[0], outputs[0] + shared, 1e-4);
  EXPECT_NEAR(portable[kShape.num_actions()], GetParam() ? best : outputs.back(), 1e-4);
  for (const Kernels* kernels : UsableKernels()) EXPECT_EQ(outputs_of(kernels), portable);
}

TEST(Policy, EvaluatesPaddedObservationsAfterATripThroughItsWeights) {
  Problem problem({12, {16, 32}, 4});
  constexpr int kLength = 21;
  std::vector<Feature> obs(kSamples * kLength);
  for (int i = 0; i < kSamples; ++i) std::ranges::copy(problem.obs[i], &obs[i * kLength + i % 11]);
  std::vector<float> logits(kSamples * 3);
  std::vector<float> values(kSamples);
  const Policy copy(Network(problem.network.Weights()), Head::kActorCritic);
  copy.Evaluate({obs.data(), kSamples, kLength}, logits.data(), values.data());
  for (int i = 0; i < kSamples; ++i) {
    EXPECT_NEAR(logits[i * 3 + 2], problem.Outputs(i)[2], 1e-5);
    EXPECT_NEAR(values[i], problem.Outputs(i)[3], 1e-5);
  }

  for (const Feature wrong : {-1, 12}) {
    obs.back() = wrong;
    EXPECT_THAT(
        [&] { copy.Evaluate({obs.data(), kSamples, kLength}, logits.data(), values.data()); },
        ThrowsMessage<std::invalid_argument>(HasSubstr("has features 0-11")));
  }
}

TEST(Network, RefusesWeightsThatAreNotANetworks) {
  const auto expect_refusal = [](const auto& spoil, const std::string& message) {
    Arrays weights = Network({12, {16, 32}, 4}, 0).Weights();
    spoil(weights);
    EXPECT_THAT([&] { Network{weights}; },
                ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  };
  const auto first = [](Array& array) -> float& { return std::get<0>(array.values)[0]; };
  expect_refusal([](Arrays& weights) { weights.erase("bias"); }, "no array 'bias'");
  expect_refusal([](Arrays& weights) { weights["skip.bias"] = weights["bias"]; },
                 "skip.bias is no part of a network");
  expect_refusal([](Arrays& weights) { weights["hidden.weight"].shape = {16, 32}; },
                 "it must be float32 of shape (32, 16)");
  expect_refusal([](Arrays& weights) { weights["rows.weight"].shape = {16, 12}; },
                 "multiple of 16");
  expect_refusal([](Arrays& weights) { weights["rows.weight"].shape = {13, 16}; },
                 "has 192 values");
  expect_refusal([&](Arrays& weights) { first(weights["rows.weight"]) = 1; }, "padding");
  expect_refusal(
      [&](Arrays& weights) {
        first(weights["head.bias"]) = std::numeric_limits<float>::infinity();
      },
      "head.bias holds inf");
}

}  // namespace
}  // namespace gridcade::learn
