// Puts the ranks' PyTorch traces together. The nth call of each rank in a group is the same call.

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/json_stream.hpp"
#include "core/base/machine.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/disagreement.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/import/pytorch/groups.hpp"
#include "core/trace/join/ordering.hpp"

namespace a2av::pytorch {
namespace {

void require_sizes(const RankFile& file, const RankCall& call) {
  constexpr std::string_view advice =
      "Record an execution trace instead, with torch.profiler.ExecutionTraceObserver";
  if (call.sizes && call.element_bytes != 0) return;
  if (call.sizes) fail("the size of its data type, {}, is not known. {}", excerpt(call.datatype), advice);
  if (!file.of_profiler) fail("it has no tensors or no split sizes, so it cannot give the matrix");
  if (call.cut)
    fail("its split sizes are cut or left out, as the profiler does with lists of over 30. {}", advice);
  fail(
      "this profiler trace has no split sizes, so it cannot give the matrix. They need record_shapes=True "
      "and a "
      "newer PyTorch than that of 2023. {}",
      advice);
}

/// Splits count rows, or in a list elements, so each stands for the same number of bytes.
void add_messages(const Parts& parts, Bytes element_bytes, Rank own, Rank peers, std::vector<Cell>& cells) {
  if (!parts.splits.empty() && parts.splits.size() != peers)
    fail("it has {} for a group of {}", count_of(parts.splits.size(), "split size"), count_of(peers, "rank"));
  std::uint64_t units = parts.splits.empty() ? peers : 0;
  for (const std::uint64_t split : parts.splits) units = add_bytes(units, split);
  const bool rows_fit =
      !parts.rows || (parts.splits.empty() ? *parts.rows % peers == 0 : *parts.rows == units);
  if (!rows_fit || (units == 0 ? parts.elements : parts.elements % units) != 0)
    fail("its tensor of {} does not divide as its split sizes say", count_of(parts.elements, "element"));
  const Bytes unit = units == 0 ? 0 : multiply_bytes(parts.elements / units, element_bytes);
  for (Rank peer = 0; peer < peers; ++peer) {
    if (const Bytes bytes = multiply_bytes(unit, parts.splits.empty() ? 1 : parts.splits[peer]))
      cells.push_back({own, peer, bytes});
  }
}

class Joining {
 public:
  Joining(std::vector<RankFile> files, const ImportOptions& options)
      : files_(std::move(files)), options_(options), builder_(trace_) {}

  Trace run() {
    if (std::ranges::all_of(files_, [](const RankFile& file) { return file.calls.empty(); })) {
      if (const auto file = std::ranges::find_if(files_, &RankFile::has_annotation); file != files_.end())
        fail(
            "{} has an all-to-all call, but its splits were not recorded. Profile the CPU too, with "
            "record_shapes=True, or "
            "use torch.profiler.ExecutionTraceObserver",
            file->path);
      fail("{} has no all-to-all calls, nor has any other of the files", files_[0].path);
    }
    for (const RankFile& file : files_)
      each_call(file, [&](const RankCall& call) { require_sizes(file, call); });
    trace_.ranks = ranks_of_job(files_);
    assign_ranks(files_, trace_.ranks);
    file_of_.resize(trace_.ranks);
    for (const RankFile& file : files_) file_of_[*file.rank] = &file;
    for (const RankFile& file : files_) match(file);
    require_all_parts();

    std::vector<const Group*> members;
    for (const Joint& joint : joints_) members.push_back(joint.ranks);
    for (const Id joint : merge_orders({starts_.begin(), starts_.end()}, members)) add(joints_[joint]);
    describe();
    return std::move(trace_);
  }

 private:
  struct Joint {
    const Group* ranks = nullptr;
    std::vector<const RankCall*> parts;  ///< by position
  };

  template <class Visit>
  static void each_call(const RankFile& file, Visit visit) {
    for (std::size_t i = 0; i < file.calls.size(); ++i) {
      try {
        visit(file.calls[i]);
      } catch (const Error& error) {
        fail("{}, all-to-all call {}: {}", file.path, i, error.what());
      }
    }
  }

  void require_files(const Group& ranks) const {
    Group missing;
    std::ranges::copy_if(ranks, std::back_inserter(missing),
                         [&](Rank rank) { return rank >= trace_.ranks || file_of_[rank] == nullptr; });
    if (!missing.empty()) {
      fail("it is among {}, and there is no file of rank {}. Record on every rank, each to a file of its own",
           count_of(ranks.size(), "rank"), format_ranges(missing, 8));
    }
    if (std::set(ranks.begin(), ranks.end()).size() < ranks.size()) fail("its group has a rank twice");
  }

  void match(const RankFile& file) {
    const GroupFinder finder(file, trace_.ranks);
    std::map<const Group*, std::size_t> made;
    std::vector<Id>& starts = starts_.emplace_back();
    each_call(file, [&](const RankCall& call) {
      const auto [group, added] = joints_of_.try_emplace(finder.group_of(call));
      const Group& ranks = group->first;
      if (added) require_files(ranks);
      const auto position = static_cast<Rank>(std::ranges::find(ranks, *file.rank) - ranks.begin());
      if (position == ranks.size() || call.group.position.value_or(position) != position)
        fail("rank {} does not have its place in the group of ranks {}", *file.rank, format_ranges(ranks, 8));
      const std::size_t number = made[&ranks]++;
      if (number == group->second.size()) {
        group->second.push_back(static_cast<Id>(joints_.size()));
        joints_.push_back({&ranks, std::vector<const RankCall*>(ranks.size())});
      }
      joints_[starts.emplace_back(group->second[number])].parts[position] = &call;
    });
  }

  void require_all_parts() const {
    for (const auto& [ranks, joints] : joints_of_) {
      const auto& last = joints_[joints.back()].parts;
      const auto short_one = static_cast<std::size_t>(std::ranges::find(last, nullptr) - last.begin());
      if (short_one == last.size()) continue;
      const auto made =
          std::ranges::count_if(joints, [&](Id id) { return joints_[id].parts[short_one] != nullptr; });
      fail("among ranks {}, some recorded {}, but {} has {}. Record the same steps on every rank",
           format_ranges(ranks, 8), count_of(joints.size(), "call"), file_of_[ranks[short_one]]->path, made);
    }
  }

  void add(const Joint& joint) {
    const Group& ranks = *joint.ranks;
    const auto peers = static_cast<Rank>(ranks.size());
    require_memory(4.0 * sizeof(Cell) * peers * peers, "the matrix");
    std::vector<Cell> sent;
    std::vector<Cell> received;
    for (Rank own = 0; own < peers; ++own) {
      const RankCall& part = *joint.parts[own];
      const RankFile& file = *file_of_[ranks[own]];
      try {
        add_messages(part.sizes->send, part.element_bytes, own, peers, sent);
        add_messages(part.sizes->receive, part.element_bytes, own, peers, received);
      } catch (const Error& error) {
        fail("{}, all-to-all call {}: {}", file.path, &part - file.calls.data(), error.what());
      }
      if (!part.datatype.empty()) datatypes_.insert(part.datatype);
    }
    compare_views(
        sent, transposed(std::move(received)), ranks, options_.trust_senders,
        "Are the files all of the same steps of one run? `--trust-senders` keeps the senders' bytes", trace_);
    builder_.call(builder_.pattern(builder_.group(ranks), std::move(sent)));

    Timings& timings = trace_.timings;
    const bool timed =
        std::ranges::all_of(joint.parts, [](const RankCall* part) { return part->duration_ns.has_value(); });
    timings.calls.push_back(timed ? CallTiming{timings.spans.size(), true} : CallTiming());
    for (Rank own = 0; timed && own < peers; ++own)
      timings.spans.push_back({0, *joint.parts[own]->duration_ns});
  }

  void describe() {
    trace_.provenance["source"] =
        fmt::format("PyTorch {} traces of {}", files_[0].of_profiler ? "profiler" : "execution",
                    count_of(files_.size(), "rank"));
    trace_.provenance["datatypes"] = join(std::vector(datatypes_.begin(), datatypes_.end()), ", ");
    if (trace_.timings.spans.empty()) trace_.timings = {};
    if (trace_.timed())
      trace_.notes.emplace_back(
          "the times are the backend's durations, not timestamps, so transfer is unknown");
    if (files_.size() < trace_.ranks) {
      trace_.complete = false;
      trace_.notes.push_back(
          fmt::format("only {} of the {} ranks have a file, so the others' calls are missing", files_.size(),
                      trace_.ranks));
    }
    std::map<std::string, Id> hosts;
    for (const RankFile& file : files_) {
      if (file.host.empty()) continue;
      trace_.processes.resize(trace_.ranks);
      trace_.processes[*file.rank].host =
          HostId{interned(hosts, file.host, trace_.hosts, valid_utf8(file.host))};
    }
  }

  std::vector<RankFile> files_;
  const ImportOptions& options_;
  Trace trace_;
  TraceBuilder builder_;
  std::vector<const RankFile*> file_of_;
  std::map<Group, std::vector<Id>> joints_of_;
  std::vector<Joint> joints_;
  std::vector<std::vector<Id>> starts_;
  std::set<std::string> datatypes_;
};

}  // namespace
}  // namespace a2av::pytorch

namespace a2av {

bool is_pytorch_trace(const std::string& path) {
  const std::string start = unzipped_start(path, 1 << 16);
  const auto has = [&](std::string_view text) { return start.find(text) != std::string::npos; };
  return trim(start.substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0)).starts_with('{') &&
         (has("\"traceEvents\"") || has("\"deviceProperties\"") ||
          (has("\"nodes\"") && (has("\"schema\"") || has("\"rf_id\""))));
}

/// One run may leave both kinds. The profiler's have times, but not always the sizes.
Trace read_pytorch_traces(std::span<const std::string> paths, const ImportOptions& options) {
  std::vector<pytorch::RankFile> profiled;
  std::vector<pytorch::RankFile> executed;
  for (const std::string& path : paths) {
    pytorch::RankFile file = pytorch::read_rank_file(path);
    (file.of_profiler ? profiled : executed).push_back(std::move(file));
  }
  const bool has_executed = !executed.empty();
  try {
    if (!profiled.empty()) return pytorch::Joining(std::move(profiled), options).run();
  } catch (const Error&) {
    if (!has_executed) throw;
  }
  return pytorch::Joining(std::move(executed), options).run();
}

}  // namespace a2av
