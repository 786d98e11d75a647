#include "envs/obs/objects.h"

#include <gmock/gmock.h>

#include <vector>

namespace gridcade {
namespace {

using ::testing::ElementsAre;

constexpr FieldShape kField = {20, 20, true, false};
constexpr SharedRows kFew = {0, 3};
constexpr SharedRows kOthers = {kFew.end(), 1};

// A table of things in the top row, each of which has its column for a key.
class Table {
 public:
  // Returns the column of the thing in each row, or 0.
  std::vector<int> Step(int player, const std::vector<int>& few, int other = 0) {
    const auto list = [&](ObjectWriter& out) {
      for (const int x : few) out.Follow(kFew, x, {.kind = 1, .x = x});
      if (other != 0) out.Follow(kOthers, other, {.kind = 2, .x = other});
    };
    ObjectWriter follower(keys_, kField, {player, 0});
    list(follower);
    keys_ = follower.NextKeys();
    std::array<int16_t, kOthers.end() * kObjectColumns> table{};
    ObjectWriter writer(keys_, table.data());
    list(writer);
    std::vector<int> columns(kOthers.end());
    for (int row = 0; row < kOthers.end(); ++row) columns[row] = table[row * kObjectColumns + 1];
    return columns;
  }

 private:
  RowKeys keys_;
};

TEST(Objects, ANearerThingTakesTheRowOfTheFarthestAndTheOthersKeepTheirs) {
  Table table;
  EXPECT_THAT(table.Step(10, {9, 3, 14}), ElementsAre(9, 3, 14, 0));
  EXPECT_THAT(table.Step(10, {17, 9, 3, 14}), ElementsAre(9, 3, 14, 0));
  EXPECT_THAT(table.Step(10, {17, 9, 3, 14, 11}), ElementsAre(9, 11, 14, 0));
  // The field wraps, so 17 is 4 cells from 1.
  EXPECT_THAT(table.Step(1, {17, 9, 14, 11}), ElementsAre(9, 17, 14, 0));
}

TEST(Objects, ACrowdOfOneSortHidesNeitherItsNearestNorAnotherSort) {
  std::vector<int> crowd(2 * kMaxSharedRows, 1);
  crowd.insert(crowd.end(), {8, 9, 10});
  EXPECT_THAT(Table().Step(10, crowd, 2), ElementsAre(8, 9, 10, 2));
}

}  // namespace
}  // namespace gridcade
