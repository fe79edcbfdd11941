#include "core/base/json_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

using Zipped = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

Zipped open_zipped(const std::string& path) {
  Zipped file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail_errno("cannot read " + path);
  return file;
}

class Cutter {
 public:
  using Visit = std::function<void(std::string_view, std::string_view)>;

  Cutter(std::span<const std::string_view> lists, const Visit& visit) : lists_(lists), visit_(visit) {}

  void feed(std::string_view block) {
    std::size_t begin = 0;
    const auto cut_at = [&](std::size_t end) {
      piece_.append(block, begin, end - begin);
      begin = end + 1;
    };
    for (std::size_t at = 0; at < block.size() && !closed_; ++at) {
      const char c = block[at];
      if (in_string_) {
        in_string_ = escaped_ || c != '"';
        escaped_ = !escaped_ && c == '\\';
      } else if (c == '"') {
        in_string_ = true;
      } else if (c == '{' || c == '[') {
        if (++depth_ == 1 || (depth_ == 2 && c == '[' && std::ranges::count(lists_, key_) > 0)) {
          level_ = depth_;
          piece_.clear();
          begin = at + 1;
        }
      } else if (c == ':' && depth_ == 1) {
        cut_at(at);
        key_ = trim(piece_);
        std::erase(key_, '"');
        piece_.clear();
      } else if (c == ',' || c == '}' || c == ']') {
        if (depth_ == level_) {
          cut_at(at);
          if (!trim(piece_).empty()) visit_(key_, piece_);
          piece_.clear();
        }
        if (c != ',') level_ = std::min(level_, --depth_);
        closed_ = depth_ <= 0;
      }
    }
    if (!closed_) piece_.append(block, begin);
    if (piece_.size() > max_line_bytes)
      fail("it has an entry of more than {} MiB, which is the limit", max_line_bytes >> 20);
  }

  [[nodiscard]] bool closed() const { return closed_; }

 private:
  std::span<const std::string_view> lists_;
  const Visit& visit_;
  std::string key_;
  std::string piece_;
  std::int64_t depth_ = 0;
  std::int64_t level_ = 0;  ///< the depth at which commas end pieces
  bool in_string_ = false;
  bool escaped_ = false;
  bool closed_ = false;
};

}  // namespace

std::string unzipped_start(const std::string& path, unsigned most) {
  std::string start(most, '\0');
  start.resize(static_cast<std::size_t>(std::max(gzread(open_zipped(path).get(), start.data(), most), 0)));
  return start;
}

void stream_json(const std::string& path, std::span<const std::string_view> lists,
                 const std::function<void(std::string_view, std::string_view)>& visit) {
  constexpr unsigned block_bytes = 1 << 16;
  const Zipped file = open_zipped(path);
  Cutter cutter(lists, visit);
  std::string block(block_bytes, '\0');
  // To the very end, because that is where zlib checks its sum.
  for (int got = 0; (got = gzread(file.get(), block.data(), block_bytes)) != 0;) {
    if (got < 0) fail("it is damaged, and cannot be unzipped");
    cutter.feed({block.data(), static_cast<std::size_t>(got)});
  }
  if (!cutter.closed()) fail("it is cut off before its end");
}

}  // namespace a2av
