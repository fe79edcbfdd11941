#include "core/base/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/outputs.hpp"
#include "core/base/work_folder.hpp"

namespace a2av {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

File open_file(const std::string& path, const char* mode, std::string_view failure) {
  File file(std::fopen(path.c_str(), mode));
  if (!file) fail_errno(failure);
  return file;
}

/// By the marks of gzip, bzip2, xz, zstd, tar and zip. A workbook is a zip file too, but has its own advice.
bool starts_as_archive(const std::string& path, std::string_view start) {
  constexpr std::size_t tar_mark_at = 257;
  const auto starts = [&](std::string_view mark) { return start.starts_with(mark); };
  return starts("\x1F\x8B") || starts("BZh91AY") || starts("\xFD\x37zXZ") || starts("\x28\xB5\x2F\xFD") ||
         (start.size() > tar_mark_at && start.substr(tar_mark_at).starts_with("ustar") &&
          start.find('\0') != std::string_view::npos) ||
         (starts("PK\x03\x04") && !path.ends_with(".xlsx") && !path.ends_with(".ods"));
}

/// A file beside the target that is renamed onto it, or else removed.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : failure_("cannot write " + path),
        target_(absolute_path(path)),
        path_(fs::path(target_).replace_filename(temporary_prefix() + "part")),
        file_(open_file(path_, "wbe", failure_)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  [[nodiscard]] std::FILE* file() const { return file_.get(); }
  void publish() {
    if (fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
        std::rename(path_.c_str(), target_.c_str()) != 0) {
      fail_errno(failure_);
    }
  }

 private:
  std::string failure_;
  std::string target_;
  std::string path_;
  File file_;
};

}  // namespace

std::string read_file(const std::string& path, std::size_t most,
                      const std::function<void(std::string_view)>& inspect) {
  const std::string failure = "cannot read " + path;
  const File file = open_file(path, "rbe", failure);
  std::string bytes;
  struct stat status {};
  if (fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    const std::size_t size = std::min(most, static_cast<std::size_t>(status.st_size));
    if (size > 0) note_input(path);  // the kernel's files have no size
    require_memory(static_cast<double>(size), path);
    bytes.reserve(size);
  }
  std::array<char, 65536> block{};
  while (bytes.size() < most && std::feof(file.get()) == 0) {
    const std::size_t got =
        std::fread(block.data(), 1, std::min(block.size(), most - bytes.size()), file.get());
    if (std::ferror(file.get()) != 0) fail_errno(failure);
    if (inspect) inspect({block.data(), got});
    if (bytes.size() + got > bytes.capacity()) require_memory(2 * static_cast<double>(bytes.size()), path);
    bytes.append(block.data(), got);
  }
  return bytes;
}

std::string read_text(const std::string& path) {
  std::size_t line_bytes = 0;
  bool first = true;
  std::string text = read_file(path, SIZE_MAX, [&](std::string_view block) {
    if (std::exchange(first, false) && starts_as_archive(path, block))
      fail("{} is an archive or a compressed file. Unpack it, and name what was inside", path);
    if (block.find('\0') != std::string_view::npos)
      fail("{} is not UTF-8 text. Save a workbook or a UTF-16 file as \"CSV UTF-8\" first", path);
    if (line_bytes + std::min(block.find_first_of("\r\n"), block.size()) > max_line_bytes)
      fail("{} has a line of more than {} MiB, which is the limit", path, max_line_bytes >> 20);
    const std::size_t end = block.find_last_of("\r\n");
    line_bytes = end == std::string_view::npos ? line_bytes + block.size() : block.size() - end - 1;
  });
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

bool is_archive(const std::string& path) { return starts_as_archive(path, read_file(path, 512)); }

bool path_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_regular_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> paths;
  for (const auto& entry : fs::directory_iterator(folder, error)) paths.push_back(entry.path());
  if (error) fail("cannot read {}: {}", folder, error.message());
  std::ranges::sort(paths);
  return paths;
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("cannot create the folder {}: {}", path, error.message());
}

bool make_new_folder(const std::string& path) {
  make_folder(fs::absolute(path).parent_path());
  if (mkdir(path.c_str(), 0777) == 0) return true;
  if (errno != EEXIST) fail_errno("cannot create the folder " + path);
  return false;
}

std::string file_name(const std::string& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal.filename() : normal.parent_path().filename();
}

std::string parent_folder(const std::string& path) { return fs::absolute(path).parent_path(); }

std::string installed_path(const std::string& relative) {
  return absolute_path(parent_folder(absolute_path("/proc/self/exe")) + "/../" + relative);
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : resolved;
}

void Output::write(std::string_view bytes) {
  if (fwrite_unlocked(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    fail_errno("cannot write " + name_);
}

void Output::flush() {
  if (std::fflush(file_) != 0) fail_errno("cannot write " + name_);
}

void check_writable(const std::string& path) { const Draft trial(path); }

void write_file(const std::string& path, const std::function<void(Output&)>& fill) {
  const auto fill_file = [&](std::FILE* file, const std::string& name) {
    Output output(file, name);
    fill(output);
    output.flush();
  };
  if (path == "-") return fill_file(stdout, "standard output");
  if (is_stream(path)) return fill_file(open_file(path, "wbe", "cannot write " + path).get(), path);
  Draft draft(path);
  fill_file(draft.file(), path);
  draft.publish();
}

void write_file(const std::string& path, std::string_view bytes) {
  write_file(path, [&](Output& output) { output.write(bytes); });
}

}  // namespace a2av
