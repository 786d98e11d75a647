#include "agents/network/borrowed.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "agents/network/adam.h"
#include "agents/network/policy.h"

namespace gridcade::learn {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Numbers = std::vector<double>;

float Draw(Rng& rng) { return static_cast<float>(rng.Between(-1000, 1000)) / 1000; }

// A network with a convolution, whose sizes, weights and observations all come from a seed.
struct Case {
  explicit Case(uint64_t seed, int samples = 0) : rng(seed) {
    const PlanesShape planes = {1 + rng.Below(rng.Chance(1, 3) ? 40 : 8), 4 + rng.Below(5),
                                4 + rng.Below(rng.Chance(1, 4) ? 15 : 5)};
    shape.convolution = {planes, rng.Chance(1, 2) ? 16 : 2 + rng.Below(kMaxFilters - 1),
                         1 + rng.Below(4), 1 + rng.Below(3)};
    for (int layers = rng.Below(4); layers > 0; --layers) {
      shape.widths.push_back(3 + rng.Below(shape.widths.empty() ? 150 : 20));
    }
    shape.num_outputs = shape.widths.empty() + rng.Below(20);
    shape.is_normalised = rng.Chance(1, 2);
    const Architecture architecture(shape);
    for (const Parameter& parameter : architecture.parameters()) {
      names.push_back(parameter.name);
      std::vector<float>& own = weights[parameter.name];
      for (size_t i = 0; i < CountOf(parameter.shape); ++i) {
        own.push_back(parameter.initial(i, rng) + 0.1F * Draw(rng));
      }
    }
    // Each sample is a common background, of which anything from none to all is drawn anew.
    size = samples > 0 ? samples : 1 + rng.Below(rng.Chance(1, 4) ? 90 : 12);
    const int changed = std::array{0, 1, 5, 100}[rng.Below(4)];
    const int density = std::array{2, 10, 50, 100}[rng.Below(4)];
    for (int at = 0; at < (size + 1) * planes.cells(); ++at) {
      const bool is_new = at < planes.cells() || rng.Chance(changed, 100);
      cells.push_back(is_new ? rng.Chance(density, 100) : cells[at % planes.cells()]);
    }
    cells.erase(cells.begin(), cells.begin() + planes.cells());
    for (int at = 0; at < size * shape.output_width(); ++at) slopes.push_back(Draw(rng));
  }

  std::vector<uint8_t> Observations(PlanesLayout layout) const {
    const PlanesShape planes = shape.convolution->planes;
    if (layout == PlanesLayout::kChannelsLast) return cells;
    const bool is_packed = layout == PlanesLayout::kPacked;
    const int length = is_packed ? planes.packed_bytes() : planes.cells();
    std::vector<uint8_t> obs(size_t{1} * size * length);
    for (int at = 0; at < std::ssize(cells); ++at) {
      const int channel = at % planes.channels;
      const int place = at % planes.cells() / planes.channels;
      uint8_t* const own = &obs[at / planes.cells() * length];
      const int bit = planes.BitOf(channel, place % planes.width, place / planes.width);
      is_packed ? own[bit / 8] |= cells[at] << bit % 8
                : own[channel * planes.height * planes.width + place] = cells[at];
    }
    return obs;
  }

  // Returns the outputs, and then each parameter's gradient.
  template <class Cell>
  std::vector<std::vector<float>> Run(const std::vector<Cell>& obs, PlanesLayout layout,
                                      int threads = 1) const {
    const BorrowedNetwork network(shape, layout);
    std::vector<std::vector<float>> results = {std::vector<float>(slopes.size())};
    std::vector<const float*> own;
    std::vector<float*> gradients;
    for (const std::string& name : names) {
      own.push_back(weights.at(name).data());
      gradients.push_back(results.emplace_back(weights.at(name).size(), NAN).data());
    }
    Tape tape;
    network.Forward({obs.data(), size, static_cast<int>(obs.size() / size)}, own, results[0].data(),
                    &tape, threads);
    for (int turn = 0; turn < 2; ++turn)
      network.Backward(tape, own, slopes.data(), gradients, threads);
    return results;
  }

  // Computes the network in doubles, with no kernel. `nudge` is added to the weights of `nudged`.
  Numbers Outputs(const std::string& nudged = "", const Numbers& nudge = {}) const {
    std::map<std::string, Numbers> all;
    for (const auto& [name, own] : weights) all[name].assign(own.begin(), own.end());
    for (size_t at = 0; at < nudge.size(); ++at) all[nudged][at] += nudge[at];
    const auto activate = [&](Numbers& sums, const std::string& norm) {
      const auto count = static_cast<double>(sums.size());
      double mean = 0;
      double variance = 1e-5;
      for (const double sum : sums) mean += sum / count;
      for (const double sum : sums) variance += (sum - mean) * (sum - mean) / count;
      const Numbers& gains = all[norm + ".weight"];
      const Numbers& shifts = all[norm + ".bias"];
      for (size_t i = 0; i < gains.size(); ++i) {
        sums[i] = (sums[i] - mean) / std::sqrt(variance) * gains[i] + shifts[i];
      }
      for (double& sum : sums) sum = std::max(sum, 0.0);
    };
    const auto dense = [&](const Numbers& inputs, const std::string& name) {
      Numbers sums = all[name + ".bias"];
      const double* weight = all[name + ".weight"].data();
      for (double& sum : sums) {
        for (const double input : inputs) sum += *weight++ * input;
      }
      return sums;
    };
    const ConvolutionShape conv = *shape.convolution;
    const int row_bits = conv.kernel_size * conv.planes.channels;
    const Numbers& kernel = all["conv.weight"];
    Numbers outputs;
    for (int sample = 0; sample < size; ++sample) {
      Numbers values = all["bias"];
      const double* weight = all["places.weight"].data();
      for (int place = 0; place < conv.num_places(); ++place) {
        Numbers filters = all["conv.bias"];
        for (int bit = 0; bit < conv.patch_bits(); ++bit) {
          const int y = place / conv.across() * conv.stride + bit / row_bits;
          const int cell = y * conv.planes.width + place % conv.across() * conv.stride;
          if (!cells[sample * conv.planes.cells() + cell * conv.planes.channels + bit % row_bits])
            continue;
          for (int i = 0; i < conv.filters; ++i) filters[i] += kernel[bit * conv.filters + i];
        }
        activate(filters, "conv_norm");
        for (const double filter : filters) {
          for (double& value : values) value += filter * *weight++;
        }
      }
      if (!shape.widths.empty()) activate(values, "norm");
      for (size_t layer = 1; layer < shape.widths.size(); ++layer) {
        const std::string name = layer == 1 ? "hidden" : "hidden2";
        activate(values = dense(values, name), name + "_norm");
      }
      if (!shape.widths.empty() && shape.num_outputs > 0) values = dense(values, "head");
      outputs.insert(outputs.end(), values.begin(), values.end());
    }
    return outputs;
  }

  Rng rng;
  NetworkShape shape{};
  std::vector<std::string> names;
  std::map<std::string, std::vector<float>> weights;
  int size;
  std::vector<uint8_t> cells;  // The channels are last.
  std::vector<float> slopes;   // The loss is the sum of the outputs, each times its entry here.
};

TEST(Convolution, OutputsAndGradientsAreThoseOfPlainArithmetic) {
  for (int seed = 0; seed < 24; ++seed) {
    Case one(seed);
    const auto results = one.Run(one.cells, PlanesLayout::kChannelsLast);
    const Numbers outputs = one.Outputs();
    for (size_t at = 0; at < outputs.size(); ++at) {
      ASSERT_NEAR(results[0][at], outputs[at], 1e-4 * (1 + std::abs(outputs[at]))) << seed;
    }
    // The slope along one random direction checks all of a parameter's gradient at once.
    for (size_t index = 0; index < one.names.size(); ++index) {
      constexpr double kStep = 1e-8;
      Numbers nudge;
      double slope = 0;
      double squares = 0;
      for (const float gradient : results[index + 1]) {
        slope += gradient * nudge.emplace_back(kStep * Draw(one.rng)) / kStep;
        squares += gradient * gradient;
      }
      const Numbers nudged = one.Outputs(one.names[index], nudge);
      double expected = 0;
      for (size_t at = 0; at < outputs.size(); ++at) {
        expected += one.slopes[at] * (nudged[at] - outputs[at]) / kStep;
      }
      ASSERT_NEAR(slope, expected, 1e-4 * (1 + std::sqrt(squares))) << seed << one.names[index];
    }
  }
}

TEST(Convolution, EveryFormOfThePlanesGivesTheSameBits) {
  using enum PlanesLayout;
  for (int seed = 100; seed < 140; ++seed) {
    const Case one(seed);
    const auto expected = one.Run(one.cells, kChannelsLast);
    ASSERT_EQ(one.Run(one.Observations(kPacked), kPacked), expected) << seed;
    for (const PlanesLayout layout : {kChannelsFirst, kChannelsLast}) {
      const std::vector<uint8_t> bytes = one.Observations(layout);
      ASSERT_EQ(one.Run(bytes, layout), expected) << seed;
      ASSERT_EQ(one.Run(std::vector<float>(bytes.begin(), bytes.end()), layout), expected) << seed;
    }
  }
}

TEST(Convolution, ThreadsChangeNoResult) {
  for (int seed = 0; seed < 3; ++seed) {
    const Case one(seed, 3 * kMaxPlaceSamples + 1 + seed * (kMaxPlaceSamples - 1) / 2);
    const auto alone = one.Run(one.cells, PlanesLayout::kChannelsLast);
    EXPECT_EQ(one.Run(one.cells, PlanesLayout::kChannelsLast, 3), alone);
  }
}

TEST(Convolution, EveryKernelAgreesAndAPolicyGivesTheSameBitsWithEach) {
  for (int seed = 200; seed < 220; ++seed) {
    const Case one(seed, 70);
    if (one.shape.num_outputs == 0) continue;
    Network network(one.shape, seed);
    const ObsBatch obs = {one.cells.data(), one.size, one.shape.convolution->planes.cells()};
    Samples samples;
    ObsReader(one.shape, PlanesLayout::kChannelsLast).Read(obs, 0, one.size, samples);
    std::vector<Floats> gradients;
    std::set<std::vector<float>> logits;
    for (const Kernels* kernels : UsableKernels()) {
      network.kernels = kernels;
      std::vector<float> own(one.slopes.size());
      std::vector<float> values(one.size);
      Policy(network, Head::kActionsOnly, PlanesLayout::kChannelsLast)
          .Evaluate(obs, own.data(), values.data());
      logits.insert(own);
      Pass pass;
      network.Forward({samples.lists}, pass);
      const Matrix slopes = pass.NewGradient();
      for (int at = 0; at < std::ssize(own); ++at) {
        const int row = at / slopes.columns;
        ASSERT_NEAR(pass.outputs().row(row)[at % slopes.columns], own[at], 1e-4) << seed;
        slopes.row(row)[at % slopes.columns] = one.slopes[at];
      }
      network.Backward(pass, gradients.emplace_back(network.weights.size()).data());
      double errors = 0;
      double squares = 0;
      for (size_t at = 0; at < network.weights.size(); ++at) {
        errors += std::pow(gradients.back()[at] - gradients.front()[at], 2);
        squares += std::pow(gradients.front()[at], 2);
      }
      ASSERT_LE(errors, 1e-8 * squares) << seed;
    }
    ASSERT_EQ(logits.size(), 1) << seed;
  }
}

// The sanitizers would show a read or a write beyond a layer's weights.
TEST(Convolution, ANanReachesTheOutputsAndNoOtherMemory) {
  for (int seed = 300; seed < 340; ++seed) {
    Case one(seed);
    one.weights["conv.bias"][0] = NAN;
    EXPECT_TRUE(std::isnan(one.Run(one.cells, PlanesLayout::kChannelsLast)[0][0])) << seed;
  }
}

TEST(Convolution, RefusesACellThatIsNeitherZeroNorOne) {
  using enum PlanesLayout;
  const Case one(1, 600);
  const auto refuses = [&](const auto& obs, PlanesLayout layout, const char* message) {
    EXPECT_THAT([&] { one.Run(obs, layout, 2); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  };
  std::vector<uint8_t> bytes = one.cells;
  std::vector<float> floats(bytes.begin(), bytes.end());
  bytes.back() = 255;
  refuses(bytes, kChannelsFirst, "holds 255");
  floats[3] = 0.5F;
  refuses(floats, kChannelsLast, "holds 0.5");
  floats[3] = NAN;
  refuses(floats, kChannelsLast, "holds nan");
  bytes = one.Observations(kPacked);
  bytes.back() |= 0x80;
  refuses(bytes, kPacked, "a cell beyond its");
}

TEST(Adam, ClipsAllGradientsAsOneAndLeavesUnusedRowsAlone) {
  constexpr int kSize = 3 * 19;
  std::vector<float> gradients(kSize, 2);
  std::fill_n(gradients.begin() + 19, 19, 0.0F);
  std::array<std::vector<float>, 6> arrays;
  arrays.fill(std::vector<float>(kSize, 1));
  std::array<float, 2> steps = {0, 0};
  std::vector<AdamTensor> tensors;
  for (const int i : {0, 1}) {
    tensors.push_back({{0.1, 0.5, 0.75, 0.01},
                       arrays[3 * i].data(),
                       gradients.data(),
                       arrays[3 * i + 1].data(),
                       arrays[3 * i + 2].data(),
                       &steps[i],
                       kSize,
                       19 * i});
  }
  StepAdam(tensors, std::sqrt(4 * 38 * 2) / 4, 1);
  const auto stepped = [](double gradient) {
    return 1 - 0.1 * (1 + gradient) / (std::sqrt(3 + gradient * gradient) + 0.01);
  };
  EXPECT_NEAR(arrays[0].back(), stepped(0.5), 1e-6);
  EXPECT_NEAR(arrays[0][20], stepped(0), 1e-6);
  EXPECT_NEAR(arrays[3].back(), stepped(0.5), 1e-6);
  for (const int i : {3, 4, 5}) EXPECT_EQ(arrays[i][20], 1);
  EXPECT_EQ(steps, (std::array<float, 2>{1, 1}));
}

}  // namespace
}  // namespace gridcade::learn
