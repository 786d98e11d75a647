#include "agents/learn/strategies.h"

#include "agents/learn/search.h"

namespace gridcade::learn {
namespace {

constexpr int64_t kAnswerNanoseconds = 700;
constexpr int64_t kSearchNanoseconds = 200'000;

}  // namespace

Strategy Greedy(const SharedPolicy& trained, int view) {
  return {[trained, view](const void* state, const Status&, Rng&) {
            return trained->Ask(state, view).likeliest();
          },
          kAnswerNanoseconds};
}

Strategy Searching(const SharedPolicy& guide) {
  return {[guide](const void* state, const Status& status, Rng& rng) {
            return Search(*guide, state, status, rng.Next()).Choose();
          },
          kSearchNanoseconds};
}

}  // namespace gridcade::learn
