// What the page says about the games and the agents. page/types.d.ts has the shapes of the JSON.
#pragma once

#include "agents/eval/json.h"
#include "envs/core/options.h"

namespace gridcade::web {

Json GameAsJson(const GameTable& game);

// The newest version of each game, and the agents.
Json Catalogue();

// Throws std::invalid_argument for an option that the page does not take, such as `obs`.
void RequireOffered(const GameTable& game, const Options& options);

}  // namespace gridcade::web
