// A file is replaced only by a complete one, and only if it is a regular file that may be written.
#include "separa/staged_file.hpp"

#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

#include "separa/json.hpp"
#include "support/errors.hpp"

namespace staged_file_test {

namespace fs = std::filesystem;
using separa::StagedFile;

/// A folder with one file, which holds "old".
struct Folder {
  fs::path path = fs::temp_directory_path() / ("separa-test-" + std::to_string(std::random_device()()));
  fs::path file = path / "file";

  Folder() {
    fs::create_directory(path);
    std::ofstream(file) << "old";
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::string content() const {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
  }
  std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(path), {}); }
};

auto lda_of(const std::string& first_label) {
  const Eigen::MatrixXd X{{1.4, 0.2}, {1.3, 0.3}, {1.7, 0.4}, {4.7, 1.4}, {4.5, 1.5}, {4.0, 1.3}};
  return separa::fit_lda(X, std::vector<std::string>{first_label, first_label, first_label, "b", "b", "b"});
}

TEST_CASE("a staged file changes only when it is committed, and leaves no draft") {
  const Folder folder;
  {
    const StagedFile dropped(folder.file, "dropped");
    CHECK(fs::file_size(dropped.draft()) == 7);
  }
  StagedFile staged(folder.file, "new");
  CHECK(folder.content() == "old");
  staged.commit();
  CHECK(folder.content() == "new");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a read-only file, a folder and a missing folder are refused") {
  const Folder folder;
  fs::permissions(folder.file, fs::perms::owner_read);
  CHECK_REFUSED(StagedFile(folder.file, "new"), bad_file, "read-only");
  CHECK_REFUSED(StagedFile(folder.path, "new"), bad_file, "it is a folder");
  CHECK_REFUSED(StagedFile(folder.path / "absent" / "file", "new"), bad_file, "absent", "No such file");
  CHECK_REFUSED(StagedFile("", "new"), bad_file, "empty");
  CHECK(folder.content() == "old");
  CHECK(folder.entries() == 1);
  fs::permissions(folder.file, fs::perms::owner_all);
}

#ifdef __linux__
TEST_CASE("a replaced file keeps its permissions and its links") {
  const Folder folder;
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(folder.file, permissions);
  fs::create_symlink("file", folder.path / "link");
  StagedFile(folder.path / "link", "new").commit();
  CHECK(fs::is_symlink(folder.path / "link"));
  CHECK(folder.content() == "new");
  CHECK(fs::status(folder.file).permissions() == permissions);
  fs::create_symlink("loop", folder.path / "loop");
  CHECK_REFUSED(StagedFile(folder.path / "loop", "new"), bad_file, "loop");
}

TEST_CASE("descriptors and pipes are written through, and never replaced") {
  const Folder folder;
  const int appending = open(folder.file.c_str(), O_WRONLY | O_APPEND);  // As the shell's >> does.
  const std::string number = std::to_string(appending);
  fs::create_symlink("/proc/self/fd/" + number, folder.path / "stdout");
  StagedFile("/dev/fd/" + number, " 1").commit();
  StagedFile(folder.path / "stdout", " 2").commit();
  close(appending);
  CHECK(folder.content() == "old 1 2");
  CHECK_REFUSED(StagedFile("/dev/fd/" + number, ""), bad_file, "Bad file descriptor");

  const fs::path pipe = folder.path / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const int reading = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  StagedFile(pipe, "sent").commit();
  std::string received(4, ' ');
  CHECK(read(reading, received.data(), 4) == 4);
  close(reading);
  CHECK(received == "sent");
  CHECK(fs::is_fifo(pipe));
}
#endif

TEST_CASE("a save that is refused leaves the file as it was") {
  const Folder folder;
  CHECK_REFUSED(separa::save(lda_of("\xF6"), folder.file), bad_file, "UTF-8");
  CHECK_REFUSED(separa::save(lda_of("a"), folder.file, {false, false, 10}), too_large, "limit");
  CHECK(folder.content() == "old");
  const auto lda = lda_of("a");
  using Model = separa::Lda<double, std::string>;
  separa::save(lda, folder.file.string());
  CHECK(separa::load<Model>(folder.file).means() == lda.means());
  CHECK(separa::read_json(std::ifstream(folder.file))["type"] == "lda");
  CHECK_REFUSED(separa::load<Model>(folder.path / "absent"), bad_file, "absent cannot be opened");
  CHECK_REFUSED(separa::load<Model>(folder.path), bad_file, "is a folder");
}

TEST_CASE("the caller's own keys are either refused on writing, or loaded") {
  using nlohmann::json;
  separa::SaveOptions options;
  options.binary = GENERATE(false, true);
  const auto through_file = [&](const std::string& key, const json& value) {
    json document = separa::to_json(lda_of("a"));
    document[key] = value;
    std::stringstream file;
    separa::write_json(document, file, options);
    return separa::read_json(file)[key];
  };
  json deep = 1;
  for (int level = 1; level < 16; ++level) deep = json{{"left", deep}};
  CHECK(through_file("mine", deep) == deep);
  CHECK_REFUSED(through_file("mine", json::array({deep})), bad_file, "cannot save", "\"mine\" is nested");
  CHECK_REFUSED(through_file("mine", json::binary({1, 2})), bad_file, "cannot save", "raw bytes");
  CHECK_REFUSED(through_file("mine", json::array({"Gr\xF6n"})), bad_file, "cannot save", "UTF-8");
  CHECK_REFUSED(through_file("Gr\xF6n", 1), bad_file, "cannot save", "UTF-8");
  CHECK_REFUSED(through_file("features", json::array({"a", "b"})), bad_file, "cannot save", "\"features\"");
  CHECK_REFUSED(through_file("version", 7), bad_file, "cannot save", "\"version\"");
}

}  // namespace staged_file_test
