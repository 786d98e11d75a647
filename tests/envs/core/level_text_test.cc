#include "envs/core/level_text.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace gridcade {
namespace {

using namespace std::string_view_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<std::u32string> Read(std::string_view text) {
  std::vector<std::u32string> picture;
  for (const LevelRow& row : ReadLevelRows(text, "pacman")) picture.push_back(row.cells);
  return picture;
}

std::string Refusal(std::string_view text) {
  try {
    Read(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(LevelText, AFileReadsTheSameHoweverItWasSaved) {
  for (const char* text : {
           " ┌ ┐\n└─┘\n",
           " ┌ ┐\n└─┘",
           " ┌ ┐\r\n└─┘\r\n",
           " ┌ ┐\r└─┘\r",
           "\uFEFF ┌ ┐\n└─┘\n",
           " ┌ ┐  \n└─┘ \t\u3000\n",
           "\n \t\n ┌ ┐\n└─┘\n\n  \n",
           "\u3000┌\u00A0┐\n└─┘\n",
           "\uFEFF// gridcade level 1: pacman \r\n\r\n ┌ ┐\r\n; between\r\n└─┘\r\n\r\n# the end",
       }) {
    EXPECT_THAT(Read(text), ElementsAre(U" ┌ ┐", U"└─┘")) << text;
  }
}

TEST(LevelText, RowsKeepTheirLinesAndTheBlankRowsBetweenThem) {
  const std::vector<LevelRow> rows = ReadLevelRows("// one\r\n\r\n1\r\r\n3\n", "pacman");
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].line, 3);
  EXPECT_EQ(rows[1].cells, U"");
  EXPECT_EQ(rows[2].line, 5);
}

TEST(LevelText, CommentsAreDropped) {
  for (const std::string comment : {"//",
                                    "// ###",
                                    ";",
                                    "\t; indented\twith tabs",
                                    "# my maze",
                                    "#comment",
                                    "  # A 5 x 5 room",
                                    "# top",
                                    "# été",
                                    "# 迷路",
                                    "# P is the player",
                                    "#P is the player",
                                    "# Box",
                                    "# OK",
                                    "# by me.",
                                    "# 1. first",
                                    "# === Level 1 ===",
                                    "#--- maze",
                                    "# ...and more",
                                    "## My maze",
                                    "# Maze #1",
                                    "# Title\n# -----\n",
                                    "// gridcade level 2: made by hand"}) {
    EXPECT_THAT(Read(comment + "\n###"), ElementsAre(U"###")) << comment;
  }
}

TEST(LevelText, AMazeRowIsNeverAComment) {
  for (const std::string row : {"#",
                                "###",
                                "#P.o G#",
                                "# .  G  #",
                                "# PGo",
                                "#..x..",
                                "#.typo.#",
                                "# xxx",
                                "##### top wall",
                                "#.P.# the start",
                                "#┌─┐",
                                "#.PF...",
                                "# PF",
                                "#XxXx",
                                "#..OX..",
                                "#XZX",
                                "#.pq..",
                                "#..P.. the tunnel",
                                "# . . the tunnel",
                                "#==== top row"}) {
    EXPECT_EQ(Read(row + "\n###").size(), 2) << row;
  }
}

TEST(LevelText, AFrameThatCouldBeARowIsRefused) {
  EXPECT_THAT(Refusal("# wall\n# ====\n###"), StartsWith("line 2, column 1: a line like this"));
  EXPECT_THAT(Refusal("###\n# last\n#==="), StartsWith("line 3, column 1: a line like this"));
  EXPECT_THAT(Refusal("######\n# wall\n######\n\n#.#"), StartsWith("line 1, column 1: this could"));
  EXPECT_EQ(Read("######\n# second\n######\n#.#").size(), 3);
  EXPECT_THAT(Read("// wall\n# ====\n###"), ElementsAre(U"# ====", U"###"));
}

int FirstLineBelowTitle(const std::string& text) {
  std::vector<LevelRow> rows = ReadLevelRows(text, "pacman");
  DropTitle(rows);
  return rows.front().line;
}

TEST(LevelText, ATitleIsDropped) {
  for (const std::string title :
       {"Level 1", "LEVEL 12", "Ms. Pac-Man", "  A maze", "Pyramid", "迷路"}) {
    EXPECT_EQ(FirstLineBelowTitle(title + "\n#####"), 2) << title;
    EXPECT_EQ(FirstLineBelowTitle(title + "\n\n#####"), 3) << title;
  }
}

TEST(LevelText, AWrongRowOrMarkIsNotATitle) {
  for (const std::string line :
       {"XXZXXX", "RGBRG", "XXXXX top", "ab..P.", "11111", "strat 1,1", "strat 1 1", "ab###"}) {
    EXPECT_EQ(FirstLineBelowTitle(line + "\n#####"), 1) << line;
  }
}

TEST(LevelText, OtherEncodingsAreRefused) {
  EXPECT_THAT(Refusal("###\n#\xC4\xBF\xDA\xC4"), StartsWith("line 2, column 3: "));
  for (const std::string_view text : {"\xFF\xFE#\0#\0"sv, "#\0#\0"sv, "\0#\0#"sv, "\xDA\xC4\xBF"sv,
                                      "// caf\xE9\n###"sv, "##\xE2\x94"sv, "\xED\xA0\x80"sv}) {
    EXPECT_THAT(Refusal(text), HasSubstr("must be saved as UTF-8"));
  }
}

TEST(LevelText, ATabInThePictureIsRefusedWithItsPlace) {
  EXPECT_THAT(Refusal("\n┌─┐\n│\t│"), StartsWith("line 3, column 2: a tab"));
}

TEST(LevelText, EmptyAndHugeTextsAreRefused) {
  EXPECT_THAT(Refusal(""), HasSubstr("empty"));
  EXPECT_THAT(Refusal("\uFEFF \n// nothing\n"), HasSubstr("empty"));
  EXPECT_EQ(Refusal(std::string(kMaxLevelBytes, '#')), "accepted");
  EXPECT_THAT(Refusal(std::string(kMaxLevelBytes + 1, '#')), HasSubstr("too large"));
}

TEST(LevelText, AHeaderMustNameThisGameAndAKnownFormat) {
  EXPECT_THAT(Refusal("// gridcade level 1: breakout\n#"), HasSubstr("for breakout, not pacman"));
  EXPECT_THAT(Refusal("// gridcade level 2: pacman\n#"), HasSubstr("format 2"));
  EXPECT_THAT(Refusal("// gridcade level 99999999999: pacman\n#"), HasSubstr("format 9999"));
}

TEST(LevelText, WrittenRowsReadBack) {
  const std::string text = WriteLevelRows({U" ┌┐  ", U"", U"└┘"}, "pacman");
  EXPECT_EQ(text, "// gridcade level 1: pacman\n ┌┐\n\n└┘\n");
  EXPECT_THAT(Read(text), ElementsAre(U" ┌┐", U"", U"└┘"));
}

TEST(LevelText, MessagesShowACharacterOrItsNumber) {
  EXPECT_EQ(Quoted(U'┼'), "'┼'");
  EXPECT_EQ(Quoted(0x200B), "U+200B");
  EXPECT_EQ(Quoted(0x1B), "U+001B");
}

}  // namespace
}  // namespace gridcade
