// Compressed files and archives. NumPy and SciPy write their own, in tests/python.
#include <archive.h>
#include <archive_entry.h>

#include "tests/cpp/files.hpp"

namespace lanewarp::test {
namespace {

using Setting = int (*)(archive*);
using Files = std::vector<std::pair<std::string, std::string>>;

std::string packed(const Files& files, Setting format, Setting filter = archive_write_add_filter_none) {
  std::string bytes(std::size_t{1} << 16U, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  format(writer);
  filter(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [path, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_filetype(entry, path.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

std::string compressed(const std::string& content, Setting filter) {
  return packed({{"", content}}, archive_write_set_format_raw, filter);
}

std::string tar_gz(const Files& files) {
  return packed(files, archive_write_set_format_ustar, archive_write_add_filter_gzip);
}

constexpr const char* three_values = "11\n22\n33\n";
constexpr const char* tiny_matrix =
    "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 3 1.0\n2 2 3.0\n3 3 5.0\n";

/// Of three_values. The last is from the zstd command, which adds a checksum; not every libarchive does.
Files compressed_files() {
  using std::string_literals::operator""s;
  return {
      {"a.gz", compressed(three_values, archive_write_add_filter_gzip)},
      {"a.bz2", compressed(three_values, archive_write_add_filter_bzip2)},
      {"a.xz", compressed(three_values, archive_write_add_filter_xz)},
      {"a.zst", "\x28\xB5\x2F\xFD\x04\x58\x49\x00\x00\x31\x31\x0A\x32\x32\x0A\x33\x33\x0A\xB4\xB6\x6E\x30"s}};
}

/// A change may also fall on a byte that means nothing, such as a date.
void expect_no_other_values(const std::string& name, const std::string& sound, const Values& values,
                            std::size_t sound_cut = 0) {
  const TemporaryFolder folder;
  const ReadOptions options{.type = Type::f32};
  ASSERT_EQ(values_of(read_input(folder.write(name, sound), options).arrays.at(0)), values) << name;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] = static_cast<char>(changed[at] ^ (1U << (at % 8)));
    refusal_of([&] {
      EXPECT_EQ(values_of(read_input(folder.write(name, changed), options).arrays.at(0)), values)
          << name << ", changed at " << at;
    });
    if (at == sound_cut || at < 8) continue;  // the start of a signature may be text
    EXPECT_NE(refusal_of([&] { read_input(folder.write(name, sound.substr(0, at)), options); }), "(accepted)")
        << name << ", cut at " << at;
  }
}

TEST(Archives, AreToldByTheirContent) {
  for (const auto& [name, content] : compressed_files())
    EXPECT_EQ(values_in(content), (Values{11, 22, 33})) << name;
  const Files nested{{"a.txt.xz", compressed(three_values, archive_write_add_filter_xz)}};
  for (const Setting format : {archive_write_set_format_zip, archive_write_set_format_gnutar}) {
    for (const Setting filter : {archive_write_add_filter_none, archive_write_add_filter_zstd})
      EXPECT_EQ(values_in(packed(nested, format, filter), {.type = Type::f32}), (Values{11, 22, 33}));
  }
}

TEST(Archives, GiveNoOtherValuesWhereverTheyAreChangedOrCut) {
  for (const auto& [name, content] : compressed_files())
    expect_no_other_values(name, content + content, {11, 22, 33, 11, 22, 33}, content.size());
  expect_no_other_values("a.tar.gz", tar_gz({{"a.txt", three_values}}), {11, 22, 33});
  expect_no_other_values("a.zip", packed({{"a.txt", three_values}}, archive_write_set_format_zip),
                         {11, 22, 33});
}

TEST(Archives, RefuseATarFileThatIsCutOrHasADamagedHeader) {
  std::string tar = packed({{"a.txt", three_values}, {"b.txt", "1\n"}}, archive_write_set_format_ustar);
  for (const std::size_t size : {300, 515, 1024, 1100, 2048})
    EXPECT_TRUE(contains(refusal_for(tar.substr(0, size), {.member = "a"}), "truncated or damaged")) << size;
  tar[1024] = 'c';
  EXPECT_TRUE(contains(refusal_for(tar, {.member = "a"}), "truncated or damaged"));
}

TEST(Archives, GiveTheMatrixOfSuiteSparseOrTheMemberThatIsNamed) {
  const std::string content =
      tar_gz({{"tiny/", ""},
              {"tiny/._tiny.mtx", "macOS"},
              {"tiny/tiny_b.mtx", "%%MatrixMarket matrix array real general\n2 1\n7\n8\n"},
              {"tiny/tiny.mtx", tiny_matrix},
              {"tiny/README.txt", "Notes"}});
  EXPECT_EQ(values_in(content, {.type = Type::f32}), (Values{2, 1, 2}));
  for (const char* member : {"tiny_b", "tiny_b.mtx", "tiny/tiny_b.mtx"})
    EXPECT_EQ(values_in(content, {.member = member}), (Values{7, 8}));
  for (const char* member : {"data", "tiny.mtx:data"})
    EXPECT_EQ(values_in(content, {.member = member}), (Values{1, 3, 5}));
  EXPECT_TRUE(
      contains(refusal_for(content, {.member = "c"}), "no 'c'; valid: tiny/tiny_b.mtx, tiny/tiny.mtx"));
}

TEST(Archives, NeedAChoiceAmongSeveralFiles) {
  const std::string content = tar_gz({{"./x.csv", "1\n"}, {"y.csv", "2\nfoo\n3\n"}, {"x.csv", "4\n"}});
  EXPECT_TRUE(contains(refusal_for(content), "choose one with FILE:MEMBER; valid: x.csv, y.csv"));
  EXPECT_EQ(values_in(content, {.roles = {"x"}}), Values{4});
  EXPECT_TRUE(contains(refusal_for(content, {.roles = {"x", "y"}}), "y.csv: line 2: 'foo' is not a number"));
  EXPECT_EQ(read_content(content, {.all_columns = true}).omitted.at(0).name, "data:y.csv");
  EXPECT_TRUE(contains(refusal_for(packed({{"[Content_Types].xml", "<a/>"}}, archive_write_set_format_zip)),
                       "save the sheet as CSV"));
  std::string deep = three_values;
  for (int level = 0; level < 5; ++level) deep = compressed(deep, archive_write_add_filter_gzip);
  EXPECT_TRUE(contains(refusal_for(deep), "packed more than 4 times"));
}

TEST(Archives, AreRefusedEarlyIfTheyUnpackPastTheMemory) {
  constexpr std::size_t memory = std::size_t{1} << 20U;
  std::string text;
  for (std::size_t line = 0; line < memory; ++line) text += "0\n";
  for (const std::string& content :
       {tar_gz({{"a", text}}), packed({{"a", text}}, archive_write_set_format_zip)})
    EXPECT_TRUE(contains(refusal_for(content, {.most_bytes = memory}), "it unpacks to 2 MiB or more"));

  // These do not say what they unpack to.
  for (const auto& [name, content] : Files{{"a.txt.gz", text}, {"a.bin.gz", std::string(2 * memory, '\0')}}) {
    const std::string stream = compressed(content, archive_write_add_filter_gzip);
    std::string streams;
    for (int k = 0; k < 200; ++k) streams += stream;
    EXPECT_TRUE(contains(refusal_for(streams, {.type = Type::f32, .most_bytes = memory}, name),
                         "too large for memory: at the rate of its first"));
    EXPECT_EQ(refusal_for(stream, {.type = Type::f32, .most_bytes = 16 * memory}, name), "(accepted)");
  }
}

}  // namespace
}  // namespace lanewarp::test
