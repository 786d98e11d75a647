#include "agents/learn/strategies.h"

#include "agents/learn/search.h"
#include "envs/core/game_types.h"

namespace gridcade::learn {
namespace {

constexpr int64_t kAnswerNanoseconds = 700;
constexpr int64_t kSearchNanoseconds = 200'000;

}  // namespace

Strategy Greedy(const SharedPolicy& trained, int view) {
  Strategy strategy{nullptr, kAnswerNanoseconds};
  VisitGame(trained->game, [&]<class G>(G) {
    strategy.choose = [trained, view](const void* state, const Status&, Rng&) {
      const auto& seen = *static_cast<const typename G::State*>(state);
      return trained->Ask<G>(seen, view).likeliest();
    };
  });
  return strategy;
}

Strategy Searching(const SharedPolicy& guide) {
  Strategy strategy{nullptr, kSearchNanoseconds};
  VisitGame(guide->game, [&]<class G>(G) {
    strategy.choose = [guide](const void* state, const Status&, Rng& rng) {
      return Search<G>(*guide, *static_cast<const typename G::State*>(state), rng.Next()).Choose();
    };
  });
  return strategy;
}

}  // namespace gridcade::learn
