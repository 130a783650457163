#include "common/input/spatter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "common/input/spatter_pattern.hpp"
#include "tests/cpp/files.hpp"

namespace lanewarp::test {
namespace {

InputFile read_spatter(const std::filesystem::path& file) { return read_input(file, {}); }

using Offsets = std::vector<std::uint64_t>;

std::vector<Index> indices_of(const UserArray& array) {
  std::vector<Index> indices(array.count);
  write_as(Type::i32, array, indices.data());
  return indices;
}

std::vector<Index> indices_of(std::string_view json) { return indices_of(parse_spatter(json).arrays.at(0)); }

TEST(Spatter, ReadsEveryKindOfPatternString) {
  EXPECT_EQ(parse_spatter_pattern("1, 2,4,8").offsets, (Offsets{1, 2, 4, 8}));
  EXPECT_EQ(parse_spatter_pattern("UNIFORM:4:3").offsets, (Offsets{0, 3, 6, 9}));
  EXPECT_EQ(parse_spatter_pattern("UNIFORM:4:3").delta, std::nullopt);
  EXPECT_EQ(parse_spatter_pattern("UNIFORM:4:3:5").delta, 5U);
  EXPECT_EQ(parse_spatter_pattern("UNIFORM:4:3:NR").delta, 12U);
  EXPECT_EQ(parse_spatter_pattern("MS1:8:4:32").offsets, (Offsets{0, 1, 2, 3, 35, 36, 37, 38}));
  EXPECT_EQ(parse_spatter_pattern("MS1:8:2,3:20,22").offsets, (Offsets{0, 1, 21, 43, 44, 45, 46, 47}));
  EXPECT_EQ(parse_spatter_pattern("MS1:5:2,3:20").offsets, (Offsets{0, 1, 21, 41, 42}));
  EXPECT_EQ(parse_spatter_pattern("LAPLACIAN:2:1:100").offsets, (Offsets{0, 99, 100, 101, 200}));
  EXPECT_EQ(parse_spatter_pattern("LAPLACIAN:2:2:100").offsets,
            (Offsets{0, 100, 198, 199, 200, 201, 202, 300, 400}));
  EXPECT_EQ(parse_spatter_pattern("LAPLACIAN:2:1:100").delta, 1U);
}

TEST(Spatter, AppliesEveryKey) {
  using Indices = std::vector<Index>;
  EXPECT_EQ(indices_of(R"([{"pattern": [5, 0], "delta": 2, "count": 3, "other": {}}])"),
            (Indices{5, 0, 7, 2, 9, 4}));
  EXPECT_EQ(indices_of(R"([{"pattern": [5, 0], "delta": 0, "count": 2}])"), (Indices{5, 0, 5, 0}));
  EXPECT_EQ(indices_of(R"([{"pattern": "UNIFORM:2:1:NR", "delta": 9, "count": 2}])"), (Indices{0, 1, 2, 3}));
  EXPECT_EQ(indices_of(R"([{"pattern": [1, 12, 3], "pattern-size": 2, "boundary": 10, "count": 1}])"),
            (Indices{1, 2}));
  EXPECT_EQ(indices_of(
                R"([{"kernel": "MultiGather", "pattern": [7, 8, 9], "pattern-gather": [2, 0], "count": 1}])"),
            (Indices{9, 7}));

  const auto defaults = parse_spatter(R"([{"pattern": [3]}])").arrays.at(0);
  EXPECT_EQ(defaults.count, 1024U);
  EXPECT_EQ(defaults.table_size, 3 + (8 * 1023U) + 1);
}

TEST(Spatter, FitsEachPatternAsSpatterDoes) {
  using Indices = std::vector<Index>;
  const std::string multi = R"([{"kernel": "multigather", "count": 1, "pattern": [17, 8, 9], )";
  EXPECT_EQ(indices_of(multi + R"("pattern-gather": [1, 0, 2], "pattern-size": 2}])"), (Indices{8, 17}));
  EXPECT_EQ(indices_of(multi + R"("pattern-gather": [12, 10], "boundary": 10}])"), (Indices{9, 7}));
  EXPECT_TRUE(
      contains(refusal_of([&] { indices_of(multi + R"("pattern-gather": [0], "pattern-size": 2}])"); }),
               R"(but "pattern-gather" has 1 entries)"));
  // The default boundary is 4062499999 for one entry, and 2031249999 for two.
  EXPECT_EQ(indices_of(R"([{"pattern": [4062500004], "count": 1}])"), Indices{5});
  EXPECT_EQ(
      indices_of(R"([{"pattern": [2031249998, 2031250004], "boundary": 0, "count": 1}, {"kernel": "SG"}])"),
      (Indices{2031249998, 5}));
}

TEST(Spatter, SurveysAnEntryWithoutComputingItsIndices) {
  Draws random(11);
  for (int trial = 0; trial < 200; ++trial) {
    Offsets offsets(1 + (random() % 9));
    for (std::uint64_t& offset : offsets) offset = random() % random.one_of(20, 300, 5000);
    const std::string json =
        fmt::format(R"([{{"pattern": [{}], "delta": {}, "count": {}}}])", fmt::join(offsets, ","),
                    random() % random.one_of(3, 20, 100), 1 + (random() % random.one_of(20, 200)));
    const FileArray array = parse_spatter(json).arrays.at(0);
    const auto [summary, locality] = array.survey();
    const Summary all = summarise(array);
    ASSERT_EQ(std::tuple(summary.min, summary.max, summary.sum), std::tuple(all.min, all.max, all.sum))
        << json;
    ASSERT_EQ(locality.touched_bytes, locality_of(array).touched_bytes) << json;
  }
  const FileArray many =
      parse_spatter(R"([{"pattern": "UNIFORM:4096:1", "delta": 1, "count": 2e9}])").arrays.at(0);
  const auto [summary, locality] = many.survey();
  EXPECT_EQ(summary.sum, 4096 * 2e9L * (4095 + 2e9L - 1) / 2);
  EXPECT_EQ(locality.touched_bytes, 4 * (2'000'000'000UL + 4096));
  EXPECT_EQ(locality.sectors_per_warp, 4.875);
}

TEST(Spatter, GivesTheEntryThatIsNamed) {
  const char* const json = R"([{"pattern": [1]}, {"pattern": [2], "count": 1}])";
  EXPECT_EQ(values_in(json, {.member = "1"}), Values{2});
  EXPECT_TRUE(contains(refusal_for(json, {.member = "2"}), "no entry '2'; valid: 0 to 1"));
}

TEST(Spatter, NamesTheEntriesThatItLeavesOut) {
  const InputFile file =
      parse_spatter(R"([{"kernel": "Scatter", "pattern": [0]}, {"pattern": [0]}, {"kernel": "GS"},
      {"pattern": [0], "delta": 18446744073709551615, "count": 3}, {"pattern": [0, 1], "delta": 0, "count": 1e19}])");
  ASSERT_EQ(file.arrays.size(), 1U);
  EXPECT_EQ(file.arrays[0].entry, "1");
  ASSERT_EQ(file.omitted.size(), 4U);
  EXPECT_EQ(file.omitted[0].name, "0");
  EXPECT_TRUE(contains(file.omitted[1].reason, "scatters"));
  EXPECT_TRUE(contains(file.omitted[2].reason, "too large"));
  EXPECT_TRUE(contains(file.omitted[3].reason, "too large for memory"));
}

TEST(Spatter, RefusesBadInputWithThePlaceAndTheCause) {
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {" \n", "empty"},
           {"[]", "one or more entries"},
           {"[{\"pattern\": [1,\n2", "line 2"},
           {"[3]", "entry 0: expected an object"},
           {R"([{"pattern": [0]}, {}])", "entry 1: \"pattern\" is missing"},
           {R"([{"pattern": [0, -4]}])", "\"pattern\": -4 is not"},
           {R"([{"pattern": [0], "count": 1.5}])", "\"count\": 1.5 is not"},
           {R"([{"pattern": [0], "count": 0}])", "\"count\" is 0"},
           {R"([{"pattern": [0], "kernel": "sum"}])", "valid: gather"},
           {R"([{"pattern": [0], "pattern-size": 2}])", "has 1 entries"},
           {R"([{"pattern": "UNIFORM:99999999999:1"}])", "1 to 16777216 entries"},
           {R"([{"pattern": [0]}, {"pattern": "UNIFORM:16777216:1"}])", "entries in all"},
           {R"([{"pattern": "RANDOM:8"}])", "valid: UNIFORM"},
           {R"([{"kernel": "multigather", "pattern": [0], "pattern-gather": [1]}])", "past the pattern"},
           {std::string(100'000, '['), "nested too deeply"}}) {
    EXPECT_TRUE(contains(refusal_of([&] { parse_spatter(json); }), cause));
  }
  EXPECT_TRUE(contains(refusal_of([] { read_spatter("no/such.json"); }), "no/such.json: No such file"));
}

TEST(Spatter, ReadsAFileAsPeopleSaveIt) {
  const std::string clean = R"([{"pattern": [0, 2], "count": 16}])";
  const std::string little = in_utf16(clean);
  std::string big = "\xFE\xFF";
  for (const char letter : clean) big += {'\0', letter};
  const TemporaryFolder folder;
  const auto hash = read_spatter(folder.write("p.json", clean)).arrays.at(0).hash;
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, little, big, little.substr(2),
        std::string("// traced\r\n[\r\n{\"count\": 16.0, \"pattern\": \"0, 2\"}\r\n]\r\n"),
        std::string(R"({"pattern": [0, 2], "count": "16", "name": null})")}) {
    EXPECT_EQ(read_spatter(folder.write("p.json", saved)).arrays.at(0).hash, hash);
  }
  EXPECT_NE(read_spatter(folder.write("p.json", R"([{"pattern": [0, 3], "count": 16}])")).arrays.at(0).hash,
            hash);
}

TEST(Spatter, GivesThePublishedIndicesOfRealTraces) {
  const std::filesystem::path folder = real_inputs("spatter");
  if (!std::filesystem::exists(folder))
    GTEST_SKIP() << "LANEWARP_DATA names no folder with Spatter's standard suite";
  const std::vector<std::tuple<const char*, std::size_t, std::size_t, std::size_t, std::int64_t>> known{
      {"amg.json", 0, 23274352, 1456015, 16941923039073},
      {"amg.json", 1, 23274352, 1457276, 16955109414128},
      {"nekbone.json", 0, 15727680, 2949028, 23190676483680},
      {"nekbone.json", 1, 15727680, 7863923, 61840624380480},
      {"nekbone.json", 2, 7863840, 3932003, 15460317303840}};
  for (const auto& [file, entry, count, table_size, sum] : known) {
    const auto source = read_spatter(folder / file).arrays.at(entry);
    const std::vector<Index> indices = indices_of(source);
    EXPECT_EQ(source.count, count);
    EXPECT_EQ(source.table_size, table_size);
    EXPECT_EQ(std::accumulate(indices.begin(), indices.end(), std::int64_t{0}), sum);
  }
}

}  // namespace
}  // namespace lanewarp::test
