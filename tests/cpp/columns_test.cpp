// Which columns of a table are read, and what becomes of cells that are not plain numbers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/cpp/files.hpp"

namespace lanewarp::test {
namespace {

/// Each array as "entry: values".
std::string columns_in(std::string_view content, const ReadOptions& options = {.all_columns = true}) {
  std::vector<std::string> shown;
  for (const FileArray& array : read_content(content, options).arrays)
    shown.push_back(fmt::format("{}: {}", array.entry, fmt::join(values_of(array), " ")));
  return fmt::format("{}", fmt::join(shown, "; "));
}

std::string notes_on(std::string_view content, const ReadOptions& options = {.all_columns = true}) {
  return fmt::format("{}", fmt::join(read_content(content, options).notes, "; "));
}

TEST(Columns, MayBeNumberedByPandas) {
  const char* const text = "0,1,2,label\n5.5,1,20,cat\n2.25,3,40,dog\n4,5,60,cat\n";
  EXPECT_EQ(columns_in(text), "0: 5.5 2.25 4; 1: 1 3 5; 2: 20 40 60");
  EXPECT_TRUE(contains(notes_on(text), "line 1 is taken for a header that numbers the columns"));
  EXPECT_EQ(values_in(text, {.column = "1", .skip_lines = 0}), (Values{0, 5.5, 2.25, 4}));
  EXPECT_EQ(columns_in("id,0,1,2\na,1,2,0.5\nb,3,4,5\n"), "0: 1 3; 1: 2 4; 2: 0.5 5");
  for (const char* unsure :
       {"0,1,2\n7,8,9\n4,5,6\n", "0;1\n7;8\n", "0.0,1.0,2.0\n7.5,8.0,9.0\n", "0,1,label\n7,8,a\n4,5,b\n",
        "0,label\n0.5,a\n", "1,2,label\n0.5,8,a\n4.5,5,b\n"})
    EXPECT_TRUE(contains(notes_on(unsure), "line 1 is read as values; if it is a header")) << unsure;
  EXPECT_EQ(columns_in("Title\n\n0,1,2\n1,2,0.5\n3,4,5\n"), "0: 1 3; 1: 2 4; 2: 0.5 5");
  for (const char* headed : {"a,b,c\n0,1,2\n3,4,0.5\n", "# a b c\n0 1 2\n3 4 0.5\n"})
    EXPECT_EQ(columns_in(headed), "a: 0 3; b: 1 4; c: 2 0.5");
  EXPECT_EQ(notes_on("0 1\n0 2\n1 2\n"), "");
}

TEST(Columns, LoseNoRowThatStartsLikeACommentUnseen) {
  EXPECT_TRUE(contains(refusal_for("colour,share\n#0774e5,NA\nred,10\n"),
                       "line 2, column 2 (share): a value is missing"));
  for (const char* colour : {"#0774e5", "#1e5", "#00d100", "#123456"}) {
    EXPECT_EQ(columns_in(fmt::format("colour,share\n{0},20\nred,10\n{0},30\n", colour)), "share: 20 10 30");
  }
  for (const char* text :
       {"item,n\n# of cats,20\nred,10\nblue,30\n", "item,n\nred,10\nblue,30\n# of cats,20\n",
        "item n\n#ff0000 20\nred 10\nblue 30\n", "item,n\n#0.5,20\nred,10\nblue,30\n"}) {
    EXPECT_EQ(columns_in(text), "n: 10 30");
    EXPECT_TRUE(contains(notes_on(text), "is taken for a comment, though it is like a row")) << text;
  }
}

TEST(Columns, OfTextAreLeftOutThoughTheyHoldNumbersToo) {
  for (const char* text :
       {"ticket,fare\n4417,7.25\nB 220,71.5\n9001,8.25\n", "ticket,fare\nB 220,7.25\n1,71.5\n2,8.25\n",
        "ticket,fare\n1,7.25\n,71.5\n12A,8.25\n"}) {
    EXPECT_EQ(columns_in(text), "fare: 7.25 71.5 8.25");
    EXPECT_TRUE(contains(read_content(text, {.all_columns = true}).omitted.at(0).reason, "is not a number"));
    EXPECT_EQ(values_in(text, {.column = "fare"}), (Values{7.25, 71.5, 8.25}));
    EXPECT_TRUE(contains(refusal_for(text, {.column = "ticket"}), "column 1 (ticket)"));
  }
  EXPECT_TRUE(contains(refusal_for("a,b\n1,2\n3,4\nu,v\n", {.all_columns = true}), "line 4"));
}

TEST(Columns, AreNotPartedByAMarkThatFewCellsHave) {
  EXPECT_EQ(values_in("name,n\na,20\nb&nbsp;,10\nc,30\n", {.missing = Missing::skip}), (Values{20, 10, 30}));
}

TEST(Columns, MayHoldTruthValuesOrAmounts) {
  for (const char* text :
       {"id,b\n1,True\n2,False\n3,True\n", "id;b\n1;WAHR\n2;FALSCH\n3;WAHR\n", "b\nyes\nno\nYes\n"})
    EXPECT_EQ(values_in(text, {.column = "b"}), (Values{1, 0, 1})) << text;
  EXPECT_EQ(values_in("true\nfalse\n"), (Values{1, 0}));
  for (const char* text :
       {"item,price\ntea,$1.50\nbun,-$2.25\ncar,\"$1,234.00\"\n", "$1.50\n($2.25)\n$1234\n",
        "Ware;Preis\nTee;1,50 €\nBrot;-2,25 €\nAuto;1.234,00\u00A0€\n", "£ 1.50\n-£ 2.25\n£ 1234\n"})
    EXPECT_EQ(values_in(text), (Values{1.5, -2.25, 1234})) << text;
  EXPECT_EQ(values_in("n,paid,price\n7,True,$1\n8,False,$2\n"), (Values{7, 8}));
  for (const auto& [text, cause] :
       {std::pair("b\n1\n2\nTrue\n", "line 4: 'True' is not a number"),
        {"b\nTrue\nFalse\nmaybe\n", "line 4: 'maybe' is neither true nor false"},
        {"b\n1\n2\n$3\n", "line 4: '$3' has a currency sign"},
        {"a,b\nu,12%\nv,3.5%\n", "has a percent sign"},
        {"a,b\n1,12%\n2,3.5%\n", "line 2, column 2 (b): '12%' has a percent sign"}})
    EXPECT_TRUE(contains(refusal_for(text, {.column = "b"}), cause)) << text;
}

TEST(Columns, TreatAMissingValueAsTheyAreTold) {
  for (const char* text :
       {"day,rain\n1,2.5\n2,\n3,NA\n4,1.5\n", "rain\n2.5\n\n\"\"\n1.5\n", "day;rain\n1;2,5\n;\n3\n4;1,5\n",
        "day,rain\n1,2.5\n2,\n3,#N/A\n4,1.5\nTotal,4\n"}) {
    EXPECT_TRUE(contains(refusal_for(text, {.column = "rain"}), "a value is missing; --missing skip"))
        << text;
    const InputFile file = read_content(text, {.column = "rain", .missing = Missing::skip});
    EXPECT_EQ(values_of(file.arrays.at(0)), (Values{2.5, 1.5})) << text;
    EXPECT_EQ(file.arrays.at(0).gaps, (std::vector<std::size_t>{1, 2}));
    EXPECT_TRUE(contains(file.arrays.at(0).locate(1), "line 5"));
    EXPECT_TRUE(contains(file.notes.back(), "2 missing value(s) are skipped, the first on line 3"));
    EXPECT_TRUE(contains(columns_in(text, {.column = "rain", .missing = Missing::nan}), ": 2.5 nan nan 1.5"));
  }
  const char* const sparse = "a,b\n1,\n2,\n3,7\n4,\n";
  EXPECT_EQ(columns_in(sparse, {.all_columns = true, .missing = Missing::nan}),
            "a: 1 2 3 4; b: nan nan 7 nan");
  EXPECT_EQ(read_content(sparse, {.column = "2", .missing = Missing::skip}).arrays.at(0).type, Type::i32);
  EXPECT_TRUE(
      contains(refusal_for(sparse, {.all_columns = true}), "line 2, column 2 (b): a value is missing"));
  EXPECT_TRUE(contains(refusal_for("x\n1\nfoo\n2\n", {.missing = Missing::skip}), "'foo' is not a number"));
}

TEST(Columns, AreChosenByTheRolesThatTheyAreNamedAfter) {
  const char* const text = "id,Y,x\n1,2,3\n4,5,6\n";
  const InputFile file = read_content(text, {.roles = {"x", "y", "z"}});
  EXPECT_EQ(std::tuple(file.arrays.size(), file.arrays.at(0).role, file.arrays.at(1).role),
            std::tuple(2, "y", "x"));
  EXPECT_EQ(columns_in(text, {.roles = {"x"}}), "x: 3 6");
  EXPECT_EQ(columns_in(text, {.member = "id", .roles = {"x"}}), "id: 1 4");
  EXPECT_TRUE(contains(refusal_for(text, {.roles = {"z"}}), "choose with --column"));
  EXPECT_TRUE(contains(refusal_for("x,X\n1,2\n", {.roles = {"x"}}), "choose with --column"));
}

}  // namespace
}  // namespace lanewarp::test
