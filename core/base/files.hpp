#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace a2av {

/// The first `most` bytes of a file, or all of it. `inspect` sees each block as it comes, and may refuse a
/// file of the wrong kind early.
std::string read_file(const std::string& path, std::size_t most = SIZE_MAX,
                      const std::function<void(std::string_view)>& inspect = {});

inline constexpr std::size_t max_line_bytes = 64 << 20;

/// A UTF-8 file, without its byte-order mark.
std::string read_text(const std::string& path);

/// Whether `read_text` would refuse this regular file as an archive or a compressed file.
bool is_archive(const std::string& path);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
bool is_regular_file(const std::string& path);
/// A device or a pipe. It is written directly, since a rename would replace it.
bool is_stream(const std::string& path);
/// The paths of a folder's entries, sorted.
std::vector<std::string> list_folder(const std::string& folder);
void make_folder(const std::string& path);
/// False if it exists. Of several processes that try at once, only one succeeds.
bool make_new_folder(const std::string& path);
std::string file_name(const std::string& path);
std::string parent_folder(const std::string& path);
std::string absolute_path(const std::string& path);
/// A path within the installation that this program is part of.
std::string installed_path(const std::string& relative);

/// Buffered text or bytes on their way to a file. A failed write throws.
class Output {
 public:
  Output(std::FILE* file, std::string name) : file_(file), name_(std::move(name)) {}
  void write(std::string_view bytes);
  void flush();

 private:
  std::FILE* file_;
  std::string name_;
};

/// Fails now if `write_file` would fail later. Commands call `check_output` instead.
void check_writable(const std::string& path);
/// Writes the file whole or not at all. "-" is standard output.
void write_file(const std::string& path, const std::function<void(Output&)>& fill);
void write_file(const std::string& path, std::string_view bytes);

}  // namespace a2av
