// Text and CSV as people save them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "tests/cpp/files.hpp"

namespace lanewarp::test {
namespace {

ReadOptions column(std::string name) { return {.column = std::move(name)}; }

TEST(Tables, ReadOneColumnHoweverItIsSaved) {
  for (const std::string& text : std::vector<std::string>{"1.5\n-2\n1234.25",
                                                          "1.5\r\n-2\r\n1234.25\r\n\r\n",
                                                          "1.5\r-2\r1234.25\r",
                                                          "\uFEFF1.5\n-2\n1234.25\n",
                                                          in_utf16("x\r\n1.5\r\n-2\r\n1234.25\r\n"),
                                                          "\n  1.5 \n\n \t\n-2\n1234.25\n",
                                                          "value\n1.5\n-2\n1234.25\n",
                                                          "My results for 2024\n\nvalue\n1.5\n-2\n1234.25\n",
                                                          "Run 7\nx1\n1.5\n-2\n1234.25\n",
                                                          "# made by hand\n1.5\n# again\n-2\n1234.25\n",
                                                          "\"1.5\"\n\"-2\"\n\"1,234.25\"\n",
                                                          "1,5\n-2\n1234,25\n",
                                                          "Wert\n1,5\n-2,0\n1.234,25\n",
                                                          "\"1,5\"\n\"-2,0\"\n\"1234,25\"\n",
                                                          "+1.5\n\u22122\n1'234.25\n",
                                                          "1.5D0\n-2.e0\n.123425E+4\n",
                                                          "1.5,\n-2,\n1234.25,\n",
                                                          "1,5;\n-2;\n1\u00A0234,25;\n",
                                                          "x,\n1.5,\n-2,\n1234.25,\n",
                                                          "1.5,-2,1234.25\n",
                                                          "1.5 -2 1234.25",
                                                          "name,value\na,1.5\nb,-2\nc,1234.25\n",
                                                          "```\n1.5\n-2\n1234.25\n```\n"}) {
    EXPECT_EQ(refusal_for(text), "(accepted)") << text;
    EXPECT_EQ(values_in(text), (Values{1.5, -2, 1234.25})) << text;
  }
}

TEST(Tables, FindAColumnByNameOrNumber) {
  for (const char* text : {"id,b\n1,1.5\n2,-2\n",
                           "id;b\n1;1,5\n2;-2\n",
                           "id\tb\n1\t1,5\n2\t-2\n",
                           "  id    b\n  1   1.5\n  2  -2\n",
                           "id b\n1 1,5\n2 -2,0\n",
                           "id, B \n1, 1.5\n2, -2\n",
                           "\"id\",\"b\"\n\"1\",\"1,5\"\n\"2\",\"-2\"\n",
                           "sep=;\nid;b\n1;1.5\n2;-2\n",
                           "# id b\n1 1.5\n2 -2\n",
                           "Report 2024,\n,\nid,b,\n1,1.5,\n,,\n2,-2,\n,,\n",
                           "Year,2024\n\nid,b\n1,1.5\n2,-2\n",
                           "id,b\ns,kg\n1,1.5\n2,-2\n",
                           "id,b,note\n\"a,\"\"x\"\"\",1.5,\"two\nlines\"\nc;d,-2\n",
                           "\"b\"\n\"1\" 1.5\n\"2\" -2\n",
                           ",b\n0,1.5\n1,-2\n",
                           "id,b\n#1,1.5\n#a,-2\n",
                           "id,b\n1,1.5\n2,-2\nTotal,-0.5\n",
                           "when,b\n2024-01-01 10:00,1.5\n2024-01-02 11:00,-2\n",
                           "id|b\n1|1.5\n2|-2\n",
                           "B log\nid b\n1 1.5\n2 -2\n",
                           "b, run A\nid,b\n1,1.5\n2,-2\n",
                           "# b vs\n# id b\n1 1.5\n2 -2\n",
                           "color,b\n#ff0000,1.5\n#abcdef,-2\n",
                           "id,b\n1,1.5\n#1.5,7\n2,-2\n",
                           "\"b\"\n\"1\",1.5\n\"2\",-2\n"}) {
    for (const char* chosen : {"b", "2"}) {
      EXPECT_EQ(refusal_for(text, column(chosen)), "(accepted)") << text;
      EXPECT_EQ(values_in(text, column(chosen)), (Values{1.5, -2})) << text << chosen;
    }
  }
  EXPECT_EQ(values_in(",0\n0,1.5\n1,-2\n", column("2")), (Values{1.5, -2}));
  EXPECT_EQ(values_in("id;Gr\xF6\xDF"
                      "e\n1;2\n3;4\n",
                      column("Gr\u00F6\u00DFe")),
            (Values{2, 4}));
  EXPECT_EQ(values_in("\"\",\"2023\"\n\"1\",1.5\n\"2\",-2\n", column("2")), (Values{1.5, -2}));
  EXPECT_EQ(values_in("1,2,\n3,4,\n5,6,7\n", column("1")), (Values{1, 3, 5}));
  EXPECT_EQ(values_in("1 1.5\n#\n2 -2\n", column("2")), (Values{1.5, -2}));
  EXPECT_EQ(values_in("# x y\n1,5\n2,6\n", column("1")), (Values{1, 2}));
  EXPECT_EQ(values_in("name,2023,2024\na,1,2\nb,3,4\n", column("2024")), (Values{2, 4}));
  EXPECT_EQ(values_in("name,b\nEni,1\nBP,2\nTotal,7\n", column("b")), (Values{1, 2, 7}));
}

TEST(Tables, FindAColumnOfRWithUnquotedRowNames) {
  for (const char* text : {"b\n1 1.5\n2 -2\n", "a b\n1 7 1.5\n2 8 -2\n", "b\ta\nu\t1,5\t7\nv\t-2\t8\n",
                           "a;b\n9;u;1.5\n4;v;-2\n"}) {
    const InputFile file = read_content(text, column("b"));
    EXPECT_EQ(values_of(file.arrays.at(0)), (Values{1.5, -2})) << text;
    EXPECT_TRUE(contains(file.notes.at(0), "column 1 is taken for R's row names")) << text;
  }
  EXPECT_TRUE(
      contains(read_content("10,20\nA,1,2\nB,3,4\n", column("2")).notes.at(0), "line 1 is read as values"));
  EXPECT_TRUE(contains(refusal_for("a b\n1 7 1.5\n2 8 -2\n", column("c")), "valid: 1, a (2), b (3)"));
  EXPECT_TRUE(contains(refusal_for("a b\n5 1.5 0\n5 -2 0\n", column("b")),
                       "one name fewer than the rows have cells, so choose by number"));
}

TEST(Tables, ReadAnArrayThatWrapsWhenToldSo) {
  for (const char* text :
       {"   1.500000      -2.000000    \n   3.000000       4.000000    \n   5.000000    \n",
        " 1.5D+00 -2.0D+00 3.0D+00\r\n 4.0D+00 5.0D+00", "1.5,  -2.,  3.\n4.,  5.\n", "1.5, -2,\n3, 4,\n5\n",
        "x\n1.5 -2\n3\n4 5\n"}) {
    EXPECT_TRUE(contains(refusal_for(text), "give --wrapped")) << text;
    EXPECT_TRUE(contains(refusal_for(text, {.all_columns = true}), "give --wrapped")) << text;
    EXPECT_EQ(values_in(text, {.wrapped = true}), (Values{1.5, -2, 3, 4, 5})) << text;
  }
  EXPECT_EQ(values_in("100 200 300\n4\n5\n", {.wrapped = true}), (Values{100, 200, 300, 4, 5}));
  EXPECT_TRUE(contains(read_content("1.5,2,3\n4,5,6\n7\n", column("1")).notes.at(0), "give --wrapped"));
  EXPECT_TRUE(
      contains(read_content("5\n1 2 3\n4 5\n", {.wrapped = true}).notes.at(0), "give --skip-lines 1"));
  EXPECT_TRUE(contains(refusal_for("1.5,2,3\n4,,6\n7\n", {.wrapped = true}), "line 2: a value is missing"));
  EXPECT_TRUE(contains(refusal_for("3*1.0 2.0 7.0\n4.0 5.0 6.0\n7.0 8.0\n", {.wrapped = true}),
                       "line 1: '3*1.0' is not a number"));
}

TEST(Tables, NameTheOptionThatSettlesADoubt) {
  struct Doubt {
    const char* text;
    ReadOptions asked;
    const char* message;
    ReadOptions settled;
    Values values;
  };
  for (const Doubt& doubt : std::vector<Doubt>{
           {"1,5\n2,25\n", {}, "line 1: '1,5' may be one number or several", {.decimal = ','}, {1.5, 2.25}},
           {"1,5\n2,25\n", {}, "--delimiter comma and --column", {.column = "2", .delimiter = ','}, {5, 25}},
           {"x\n1,234\n2,500\n",
            {},
            "may be 2500 or 2.5; say which with --decimal",
            {.decimal = '.'},
            {1234, 2500}},
           {"a;b\nu;1.234\nv;2.500\n", {}, "--decimal", {.decimal = ','}, {1234, 2500}},
           {"# edges\n10,5\n20,16\n", {}, "one number or several", column("2"), {5, 16}},
           {"Title\n10,5\n20,16\n",
            column("1"),
            "one number or several",
            {.column = "1", .delimiter = ','},
            {10, 20}},
           {"Title\n10,200,300\n20,160,400\n",
            {},
            "--delimiter none",
            {.delimiter = no_delimiter},
            {10'200'300, 20'160'400}},
           {"Wert\n1.234\n2.500\n999\n",
            {},
            "'2.500' may be 2.5 or 2500",
            {.decimal = ','},
            {1234, 2500, 999}},
           {"a,b\n1,2\n", {}, "choose with --column: a (1), b (2)", column("a"), {1}},
           {"a,b\n1,7,1.5\n2,8,-2\n",
            column("b"),
            "give --delimiter comma if column 1 holds R's row names",
            {.column = "b", .delimiter = ','},
            {1.5, -2}},
           {"100,200\n300,400\n500\n",
            {.wrapped = true},
            "say which with --delimiter comma",
            {.delimiter = ',', .wrapped = true},
            {100, 200, 300, 400, 500}},
           {"a,a\n1,2\n", column("a"), "several columns have that name", column("2"), {2}},
           {"p q 1,5\nr s 2,5\n", {}, "--delimiter space", {.delimiter = ' '}, {1.5, 2.5}},
           {"2024\nvalue\n1\n2\n", {}, "give --skip-lines 2", {.skip_lines = 2}, {1, 2}}}) {
    EXPECT_TRUE(contains(refusal_for(doubt.text, doubt.asked), doubt.message));
    EXPECT_EQ(values_in(doubt.text, doubt.settled), doubt.values) << doubt.text;
  }
}

TEST(Tables, RefuseAFaultWithItsPlace) {
  for (const auto& [text, chosen, cause] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"a,b\n1,2\n3,\n", "b", "line 3, column 2 (b): a value is missing"},
           {"a,b\n1,\n3,4\n5,6\n", "2", "line 2, column 2 (b): a value is missing"},
           {"1,NA\n3,4\n5,6\n", "2", "line 1, column 2: a value is missing ('NA')"},
           {"a,b\nx,NA\ny,4\n", "", "line 2, column 2 (b): a value is missing"},
           {"NA\n1\n2\n", "", "line 1: a value is missing"},
           {"x\n1\n\"\"\n2\n", "", "line 3: a value is missing"},
           {"x\n1\n#N/A\n2\n", "", "line 3: a value is missing ('#N/A')"},
           {"1\nfoo\n2\n3\n", "", "line 2: 'foo' is not a number"},
           {"x\nabout 1\n2\n3\n", "", "line 2: 'about 1' is not a number"},
           {"x\n\uFF11.5\n2\n3\n", "", "line 2: "},
           {"x\n-1 kg\n2\n3\n", "", "line 2: '-1 kg' is not a number"},
           {"a,b\nu,about 1\nv,2\nw,3\n", "b", "line 2, column 2 (b): 'about 1' is not a number"},
           {"\"\"\n2.0\n3.0\n", "", "line 1: a value is missing"},
           {"*****\n2.0\n3.0\n", "", "line 1: a value is missing"},
           {"v\nErr:502\n2\n3\n", "", "line 2: a value is missing"},
           {"Name;Wert\na;k.A.\nb;2\nc;3\n", "Wert", "line 2, column 2 (Wert): a value is missing"},
           {"v\n1\n#\u00DCBERLAUF!\n3\n", "", "line 3: a value is missing"},
           {"1.5x\n2\n3\n", "", "line 1: '1.5x' is not a number"},
           {"1e999\n2\n3\n", "", "line 1: '1e999' is outside"},
           {"[1.0, 2.0, 3.0]\n", "", "'[1.0' is not a number"},
           {"1.2.3\n2\n3\n", "", "line 1: '1.2.3' is not a number"},
           {"1\n2\n1e999\n", "", "line 3: '1e999' is outside the range of f64"},
           {"a;b\n1;1.5\n2;2.5\n3;2,5\n", "b", "line 4, column 2 (b): '2,5' has no decimal point"},
           {"a,b\n1,2\n3,4\n5,6,5\n", "b", "line 4 has 3 cells, not 2"},
           {"a,b\n1,2,5\n3,4,5\n", "b", "no column 'b'"},
           {"a b c\n1 2 3\n4 5 6\n7 9\n", "b", "line 4 has 2 cells, not 3: a value is missing"},
           {"a,b,c\n1,2,3\n4,5,6\n7,8", "b", "the file is truncated"},
           {"a,b\n1,2\n3,\"4\n5,6\n", "b", "line 3: a quote is never closed"},
           {"a,b\n1,2\n", "c", "no column 'c'; valid: a (1), b (2)"},
           {"a,b\n1,2\n", "0", "no column '0'"},
           {"a,b\n", "b", "no column of numbers"},
           {"\n \n", "", "no values"},
           {"", "", "the file is empty"},
           {in_utf16("1\n2\n") + "3", "", "UTF-16 text is truncated"},
           {"1\n" + std::string(5'000'000, '1'), "", "line 2 is longer than the limit"}}) {
    EXPECT_TRUE(contains(refusal_for(text, column(chosen)), cause));
  }
}

TEST(Tables, GiveIntegersTheTypeI32) {
  EXPECT_EQ(read_content("1\n+2\n-300\n").arrays.at(0).type, Type::i32);
  for (const char* text :
       {"1\n2.0\n", "1\n3e2\n", "a;b\nx;1,0\n", "1\n2147483648\n", "1\n-0.0\n", "1\nnan\n"})
    EXPECT_EQ(read_content(text).arrays.at(0).type, Type::f64) << text;
}

TEST(Tables, WarnWhereAGuessCouldLoseOrAddAValue) {
  const auto notes = [](const char* text) {
    return fmt::format("{}", fmt::join(read_content(text, {.all_columns = true}).notes, "; "));
  };
  for (const auto& [text, note] :
       {std::pair("0\n1.5\n2.5\n", "line 1 is read as values; if it is a header, give --skip-lines 1"),
        {"0\n1.5\n# note\n2.5\n", "line 1 is read as values"},
        {"0,1\n1.5,2.5\n", "line 1 is read as values"},
        {"name,2023,2024\nA,1,2\nB,3,4\n", "line 1 is read as values"},
        {"x\n1,5\n2,7\n3,12\n", "line 2: '1,5' is read as one number"},
        {"a b\n1 7 1.5\n2 8 -2\n", "if it is R's header, column 1 holds the rows' names"},
        {"v\nTRUE\n2\n3\n", "line 2 ('TRUE') is taken for part of the heading"},
        {"n;v\na;oops\nb;2\nc;3\n", "line 2 ('a oops') is taken for part"},
        {"a,\nb,2\nc,3\n", "line 1 ('a') is taken for part"},
        {"a,b\n1,2\n,\n3,4\n", "passed over in 1 place(s), first above line 4"},
        {"v\n1\n########\n3\n", "passed over in 1 place(s), first above line 4"},
        {"n,v\na,1\nb,2\nTotal,3\n", "is the total of the rows above"}}) {
    EXPECT_TRUE(contains(notes(text), note)) << text;
  }
  for (const char* text : {"v\n1\n\n2\n", "0\n1\n2\n", "Title\n\nv\n1\n", "Title\na,b\n1,2\n3,4\n,\n",
                           "# note\n1\n2\n# end\n", "1 2\n3 4\n"})
    EXPECT_EQ(notes(text), "") << text;
}

TEST(Tables, TakeSpecialValuesAsData) {
  const Summary found = *read_content("NaN\n-Inf\n+infinity\n5e-324\n1e-40\n").arrays.at(0).summary;
  EXPECT_EQ(std::tuple(found.nans, found.infinities, found.denormals.f64, found.denormals.f32),
            std::tuple(1, 2, 1, 2));
}

TEST(Tables, NoticeADecimalMarkThatComesLate) {
  std::string text = "a;b\n";
  for (int row = 0; row < 100'000; ++row) text += "1;2\n";
  EXPECT_EQ(values_in(text + "1;2,5\n", column("b")).back(), 2.5);
  EXPECT_TRUE(contains(refusal_for(text + "1;2,5\n1;0.5\n", column("b")), "line 100003"));
  EXPECT_TRUE(contains(refusal_for(text, {.column = "b", .most_bytes = 100'000}), "too large for memory"));
}

/// Some tables are long enough that lines and characters straddle the pieces in which a file is read.
TEST(Tables, ReadTheSameValuesFromAnyMixOfHabits) {
  Draws random(20'261'225);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string delimiter = random.one_of(",", ", ", ";", "\t", " ", "   ");
    const bool quoted = random.one_of(false, false, true);
    const bool commas = (quoted || delimiter[0] != ',') && random.one_of(false, true);
    const bool headed = random.one_of(false, true) || commas;
    const char* const end = random.one_of("\n", "\r\n", "\r");
    const std::size_t width = 2 + (random() % 4);
    const std::size_t wanted = random() % width;
    std::string text =
        headed ? fmt::format(fmt::runtime(random.one_of("", "Title{0}", "Trial number 7{0}{0}", "# note{0}")),
                             end)
               : "";
    const auto add_row = [&](auto cell) {
      for (std::size_t k = 0; k < width; ++k)
        text += fmt::format("{0}{1}{0}{2}", quoted ? "\"" : "", cell(k), k + 1 < width ? delimiter : end);
      if (random() % 10 == 0) text += end;
    };
    if (headed) add_row([](std::size_t k) { return fmt::format("c{}", k); });
    Values values(trial % 100 == 0 ? 20'000 : 2 + (random() % 30));
    for (double& value : values) {
      add_row([&](std::size_t k) {
        const double number = std::ldexp(static_cast<double>(static_cast<std::int32_t>(random())) + 0.5,
                                         static_cast<int>(random() % 80) - 70);
        if (k == wanted) value = number;
        std::string cell = fmt::format(fmt::runtime(random.one_of("{:.17e}", "{:.20g}")), number);
        if (commas) std::ranges::replace(cell, '.', ',');
        return cell;
      });
    }
    const std::string saved = random.one_of(text, "\xEF\xBB\xBF" + text, in_utf16(text));
    const std::string chosen =
        headed && random.one_of(false, true) ? fmt::format("c{}", wanted) : std::to_string(wanted + 1);
    ASSERT_EQ(refusal_for(saved, column(chosen)), "(accepted)") << text.substr(0, 600);
    ASSERT_EQ(values_in(saved, column(chosen)), values) << text.substr(0, 600);
  }
}

}  // namespace
}  // namespace lanewarp::test
