// A short stand-in for a policy or a checkpoint, whose own file is too long to fuzz and has a
// checksum. As text, it is a line for each piece of JSON, and then the data.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "envs/core/options.h"
#include "envs/core/registry.h"

namespace gridcade::fuzz {

struct PolicySketch {
  // A shipped policy has rows of bytes, and a checkpoint from PyTorch has a probe.
  enum class Source { kShipped, kNativeLearner, kTorchLearner };

  // With the smallest network, for a game that is observed with these options.
  static PolicySketch Valid(Source source, const GameTable& game, const Options& options);
  // A network of gridcade.nn, which has a convolution unless the observation is sparse.
  static PolicySketch Saved(const GameTable& game, const FieldShape& field, const Options& options);
  // Empty unless the text starts with two lines of JSON.
  static std::optional<PolicySketch> Read(std::string_view text);

  std::string Text() const;
  // With the zeros that the tensors lack, and the right checksum. Throws nlohmann::json::exception
  // if the header is too far gone to find those.
  std::string File() const;

  nlohmann::json header;  // Without the metadata `run` and `crc32`.
  nlohmann::json run;
  std::string data;  // The first of the tensors' bytes.
};

}  // namespace gridcade::fuzz
