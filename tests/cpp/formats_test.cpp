// Matrix Market, raw binary, and damaged files of every format. NumPy itself writes the files of its format,
// in tests/python.
#include <fmt/format.h>

#include <set>

#include "common/input/locality.hpp"
#include "common/input/values.hpp"
#include "tests/cpp/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace lanewarp::test {
namespace {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy(std::string_view type, std::string_view shape, const std::string& body) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': True, 'shape': ({}), }}\n", type, shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + body;
}

TEST(MatrixMarket, GivesTheColumnsInRowOrderForAnyFieldAndSymmetry) {
  Draws random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const auto [field, value] = random.one_of(std::pair("real", "-1.5e3"), std::pair("Integer", "7"),
                                              std::pair("COMPLEX", "1 .5"), std::pair("pattern", ""));
    const std::string symmetry = random.one_of("general", "Symmetric", "skew-symmetric", "HERMITIAN");
    const std::size_t rows = random.one_of(1, 5, 40, 2'000'000'000);
    const std::size_t columns = symmetry == "general" ? 1 + (random() % 50) : rows;
    const std::size_t count = 1 + (random() % 60);
    const char* const end = random.one_of("\n", "\r\n", " \n\n", "\n% note\n");
    std::string text = fmt::format("%%{}  matrix Coordinate {} {}{} {} {}\t{}{}",
                                   random.one_of("MatrixMarket", "matrixmarket"), field, symmetry, end, rows,
                                   columns, count, end);
    std::multiset<std::pair<std::size_t, std::size_t>> entries;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t row = random() % rows;
      const std::size_t column = random() % columns;
      text += fmt::format("{}{}{}{} {}{}", random.one_of("", "  "), row + 1, random.one_of(" ", "\t", "   "),
                          column + 1, value, end);
      entries.emplace(row, column);
      if (symmetry != "general" && row != column) entries.emplace(column, row);
    }
    Values expected;
    for (const auto& entry : entries) expected.push_back(static_cast<double>(entry.second));
    const UserArray array = read_content(text).arrays.at(0);
    ASSERT_EQ(values_of(array), expected) << text;
    ASSERT_EQ(array.table_size, columns);
  }
}

TEST(MatrixMarket, TakesEveryEntryOfADenseArray) {
  EXPECT_EQ(values_in("%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n0\n"),
            (Values{0, 1, 2, 0, 1, 2}));
  EXPECT_EQ(values_in("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"), (Values{0, 1, 0, 1}));
  EXPECT_EQ(values_in("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"),
            (Values{1, 2, 0, 2, 0, 1}));
}

TEST(MatrixMarket, GivesValuesWhereIndicesWouldMeanNothing) {
  const auto values = [](const std::string& rest, const ReadOptions& options) {
    return values_in("%%MatrixMarket matrix " + rest, options);
  };
  const ReadOptions as_x{.wants_values = true};
  for (const ReadOptions& options : {ReadOptions{}, as_x}) {
    EXPECT_EQ(values("array real general\n3 1\n1.5\n2.5\n4\n", options), (Values{1.5, 2.5, 4}));
    EXPECT_EQ(values("array integer general\n1 2\n7\n0\n", options), (Values{7, 0}));
  }
  EXPECT_EQ(values("array real general\n2 2\n1\n2\n3\n4\n", as_x), (Values{1, 3, 2, 4}));
  EXPECT_EQ(values("array real skew-symmetric\n2 2\n5\n", as_x), (Values{0, -5, 5, 0}));
  EXPECT_EQ(values("coordinate real general\n3 1 2\n3 1 1D1\n1 1 2\n", as_x), (Values{2, 0, 10}));
  EXPECT_EQ(values("coordinate pattern symmetric\n2 2 1\n2 1\n", {.member = "data"}), (Values{1, 1}));
  EXPECT_EQ(
      values("coordinate complex hermitian\n2 2 1\n2 1 3 4\n", {.member = "data", .takes_complex = true}),
      (Values{3, -4, 3, 4}));
  for (const auto& [rest, cause] : {std::pair("coordinate real general\n2 2 1\n1 1 1\n", "FILE:data"),
                                    {"array real general\n1 1\n1,500\n", "line 3: '1,500' is not a number"},
                                    {"array complex general\n1 1\n1 2\n", "complex numbers"}})
    EXPECT_TRUE(contains(refusal_of([&] { values(rest, as_x); }), cause));
}

TEST(MatrixMarket, RefusesAFaultWithItsPlace) {
  for (const auto& [rest, cause] : std::vector<std::pair<std::string, std::string>>{
           {"real general\n2 2 1\n1 3 1.0\n", "line 3: the column '3' is not a whole number from 1 to 2"},
           {"real general\n2 2 1\n0 1 1.0\n", "line 3: the row '0'"},
           {"real general\n2 2 2\n1 1 1.0000000\n", "it ends after 1 of its 2 entries"},
           {"real general\n2 2 99999999999\n1 1 1\n",
            "line 2: the file is truncated: this promises 99999999999"},
           {"real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more entries"},
           {"real general\n2 2 1\n1 1       \n", "line 3: a value is missing"},
           {"pattern general\n2 2 1\n1 1 1\n", "one number too many"},
           {"real symmetric\n2 3 1\n1 1 1\n", "must be square"},
           {"real general\n2 3000000000 1\n1 1 1\n", "from 1 to 2147483648"},
           {"real general\n2 2 0\n", "has no entries"},
           {"real upper\n", "valid: general"},
           {"real general\n% only a comment\n", "no size line"}}) {
    EXPECT_TRUE(contains(refusal_for("%%MatrixMarket matrix coordinate " + rest), cause));
  }
  EXPECT_TRUE(contains(refusal_for("2 2 1\n1 1 1\n", {}, "a.MTX"), "does not start with %%MatrixMarket"));
}

TEST(MatrixMarket, GivesThePublishedIndicesOfRealMatrices) {
  const std::filesystem::path folder = real_inputs("matrices");
  if (!std::filesystem::exists(folder))
    GTEST_SKIP() << "LANEWARP_DATA names no folder with SuiteSparse matrices";
  for (const auto& [file, count, table_size, sum] : {std::tuple("bcsstk13.mtx", 83883, 2003, 95160167),
                                                     {"cryg2500.mtx", 12349, 2500, 15250124},
                                                     {"karate.mtx", 156, 34, 2535}}) {
    const UserArray array = read_input(folder / file, {}).arrays.at(0);
    EXPECT_EQ(std::tuple(array.count, array.table_size, array.summary->sum),
              std::tuple(count, table_size, sum));
  }
}

TEST(RawBinary, IsReadAsTheTypeSays) {
  const std::string floats = bytes_of<float>({1.5F, -2, 0});
  EXPECT_EQ(values_in(floats, {.type = Type::f32}), (Values{1.5, -2, 0}));
  EXPECT_TRUE(contains(refusal_for(floats), "give one --type"));
  EXPECT_TRUE(contains(refusal_for(floats, {.type = Type::f64}), "4 bytes are left over after 1 values"));
  EXPECT_TRUE(contains(refusal_for(floats, {}, "a.csv"), "binary data, not text"));
  EXPECT_TRUE(
      contains(refusal_for("PK\3\4" + floats, {.type = Type::f32}), "zip data is truncated or damaged"));
  for (const char* signature : {"PAR1", "\x89HDF\r\n"})
    EXPECT_TRUE(contains(refusal_for(signature + floats, {.type = Type::f32}),
                         "through Python: read it there, and call lanewarp.measure("));

  EXPECT_TRUE(
      contains(refusal_for(bytes_of<std::int32_t>({8, 5, 6, 8}), {.type = Type::f32}), "a Fortran record"));
  EXPECT_EQ(values_in(bytes_of<double>({0.3, 0.3}), {.raw_type = "f64"}), (Values{0.3, 0.3}));

  const std::string wide = bytes_of<std::int64_t>({3, 1, 2});
  EXPECT_TRUE(contains(refusal_for(wide, {.type = Type::i32}), "--raw-type i64"));
  EXPECT_EQ(values_in(wide, {.raw_type = "i64"}), (Values{3, 1, 2}));
}

TEST(RawBinary, IsNotReadAgainstItsName) {
  const std::string doubles = bytes_of<double>({1.5, -2});
  EXPECT_TRUE(contains(refusal_for(doubles, {.type = Type::f32}, "a.f64"), "its name says f64"));
  EXPECT_EQ(refusal_for(doubles, {.type = Type::f64}, "a.f64"), "(accepted)");
  EXPECT_EQ(refusal_for(doubles, {.raw_type = "f32", .type = Type::f32}, "a.f64"), "(accepted)");
}

TEST(RawBinary, MayStartAsGzipOrTextDoes) {
  for (const std::int32_t first : {0x00088B1F, 0x0A31FEFF, 0x0A333231}) {
    const auto file = read_content(bytes_of<std::int32_t>({first}), {.type = Type::i32}, "a.bin");
    EXPECT_EQ(values_of(file.arrays.at(0)), Values{static_cast<double>(first)});
  }
}

TEST(RawBinary, IsNotTakenForUtf16WhereItHappensToBeValid) {
  EXPECT_EQ(values_in(bytes_of<std::int32_t>({0x4E2D0041, 0x5B576587}), {.type = Type::i32}),
            (Values{0x4E2D0041, 0x5B576587}));
}

/// ICU's best guess for each of these is another encoding.
TEST(Text, IsDecodedThoughItHasTooFewWordsForStatistics) {
  EXPECT_EQ(values_in(in_utf16("1\n2\n").substr(2)), (Values{1, 2}));
  EXPECT_EQ(values_in("Prix \xE9;x\n1\xA0"
                      "234,5;2\n",
                      {.column = "Prix é"}),
            Values{1234.5});
  EXPECT_EQ(values_in("Le prix de la chose, la température;x\n1;2\n",
                      {.column = "Le prix de la chose, la température"}),
            Values{1});
  std::string late;
  for (int line = 0; line < 100'000; ++line) late += "999\n";
  EXPECT_EQ(values_in(late + "1\xA0"
                             "000\n")
                .back(),
            1000);
}

TEST(Readers, RefuseWhatMemoryCannotHoldFromTheHeaderAlone) {
  EXPECT_TRUE(contains(refusal_for(npy("<f4", "1000,", std::string(4000, '\0')), {.most_bytes = 3999}),
                       "1000 values need"));
  EXPECT_TRUE(contains(refusal_for(npy("<f4", "4294967296, 4294967296", "")), "more than 2^56"));
}

/// The target aborts on anything but values or a refusal, and the sanitized build sees the rest.
TEST(Readers, SurviveSeededDamage) {
  const std::vector<std::string> seeds{
      npy(">i8", "2, 1, 2", bytes_of<std::int64_t>({0, 0, 0, 0})),
      npy("<f2", "3,", "abcdef"),
      "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 .5\n3 3 1\n",
      "%%MatrixMarket matrix array real general\n2 1\n1\n2\n",
      "Title\n\na;b\n1;\"2,5\"\n3;4\nTotal;6,5\n",
      "# a b\n1 2\n3 4.5\n",
      "1,5\n2\n",
      R"([{"pattern": "MS1:8:2,3:20,22", "count": 4}])"};
  Draws random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string input = static_cast<char>(random()) + seeds[trial % seeds.size()];
    for (std::size_t edits = random() % 4; edits > 0; --edits) {
      const std::size_t at = random() % input.size();
      const std::string piece = random() % 2 == 0 ? input.substr(random() % input.size(), random() % 4)
                                                  : std::string(1, static_cast<char>(random()));
      input.replace(at + 1, random() % 16 == 0 ? input.size() : random() % 3, piece);
    }
    EXPECT_EQ(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size()), 0);
  }
}

TEST(Summaries, AreTheSameBesideAnUnusualValue) {
  const Values usual{0.1, -3, 0, 16'777'217, 2.5, -0x1p31, 0x1p31 - 1};
  Values mixed = usual;
  mixed.push_back(0x1p-140);
  const Summary first = *array_of(usual).summary;
  const Summary second = *array_of(mixed).summary;
  EXPECT_EQ(std::tuple(first.changed.f32, first.changed.i32, first.denormals.f32), std::tuple(3, 2, 0));
  EXPECT_EQ(std::tuple(second.changed.f32, second.changed.i32, second.denormals.f32), std::tuple(3, 3, 1));
  EXPECT_EQ(std::tuple(first.min, first.max), std::tuple(second.min, second.max));
}

TEST(Locality, TellsASequenceFromAStride) {
  const auto of_stride = [](Index stride) {
    std::vector<Index> indices(4096);
    for (Index i = 0; i < 4096; ++i) indices[i] = i * stride;
    const Locality found = locality_of(array_of(indices));
    return std::tuple(found.near_share, found.sectors_per_warp, found.touched_bytes);
  };
  EXPECT_EQ(of_stride(1), std::tuple(15.0 / 16, 4, 4096 * 4));
  EXPECT_EQ(of_stride(16), std::tuple(0, 32, 4096 * 64));
  EXPECT_EQ(of_stride(0), std::tuple(4095.0 / 4096, 1, 64));
}

}  // namespace
}  // namespace lanewarp::test
