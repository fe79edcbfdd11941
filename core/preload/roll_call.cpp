#include "core/preload/roll_call.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/clock.hpp"
#include "core/preload/host_board.hpp"
#include "core/preload/mpi_services.hpp"
#include "core/preload/process.hpp"

namespace a2av::preload {
namespace {

/// So 10,000 ranks make 313 files, and no rank talks to more than 33 others.
constexpr int most_children = 32;

/// It runs out only if a rank is absent. Large jobs start unevenly, and load the file system as they do.
std::int64_t patience_ns(int ranks) { return 3'000'000'000 + std::int64_t{ranks} * 3'000'000; }

useconds_t nap_us(int ranks) { return ranks > few_ranks ? 2000 : 200; }

/// Every message has this form, though only reports and verdicts say anything.
struct RollMessage {
  int yes = 0;
  int first_absent = 0;
  int absent = 0;
};

struct Receive {
  MPI_Request request = MPI_REQUEST_NULL;
  RollMessage message;
};

class RollCall {
 public:
  RollCall(std::string folder, const std::string& launch) : folder_(std::move(folder)) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    const std::size_t hash = std::hash<std::string>{}(launch);
    // Far from the low tags that programs use, and from the highest, from which libraries count down.
    const int quarter = largest_tag() / 4;
    tag_ = 2 * quarter + static_cast<int>(hash % static_cast<std::size_t>(quarter));
    stem_ = ".roll-call-" + std::to_string(hash) + "-";
    own_path_ = folder_ + "/" + stem_ + std::to_string(rank_);
    roots_file_ = stem_ + "0";
    board_.emplace(has_levels() ? stem_ : "", ranks_ / most_children + 1);
    const std::int64_t first = std::int64_t{rank_} * most_children + 1;
    for (std::int64_t child = first; child < std::min<std::int64_t>(ranks_, first + most_children); ++child)
      children_.push_back({static_cast<int>(child)});
    if (!children_.empty()) create_folders(folder_);
  }

  /// It throws nothing, so nothing stops it between two messages.
  Attendance run() {
    listen();
    if (greeted_ && !acknowledged_) send(parent(), {});
    const RollMessage below = gather_reports();
    RollMessage verdict{rank_ == 0 && below.absent == 0 ? 1 : 0};
    if (acknowledged_) {
      send(parent(), below);
      post(parent(), from_parent_);
      sleep_until_complete(from_parent_.request);
      verdict = from_parent_.message;
    }
    for (const Child& child : children_) {
      if (child.heard && child.report.message.yes != 0) send(child.rank, verdict);
    }
    board_.reset();
    return {verdict.yes != 0, below.first_absent, below.absent};
  }

  void stop_receiving() {
    cancel_receive(from_parent_.request);
    for (Child& child : children_) {
      cancel_receive(child.greeting.request);
      cancel_receive(child.report.request);
    }
  }

 private:
  struct Child {
    int rank = 0;
    bool heard = false;
    Receive greeting{};
    Receive report{};
  };

  [[nodiscard]] int parent() const { return (rank_ - 1) / most_children; }
  [[nodiscard]] bool has_levels() const { return ranks_ > most_children + 1; }
  void post(int rank, Receive& receive) const {
    PMPI_Irecv(&receive.message, 3, MPI_INT, rank, tag_, MPI_COMM_WORLD, &receive.request);
  }
  void send(int rank, const RollMessage& message) const {
    PMPI_Send(&message, 3, MPI_INT, rank, tag_, MPI_COMM_WORLD);
  }
  static bool has_come(Receive& receive) {
    return is_complete(receive.request) && PMPI_Wait(&receive.request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
  }

  /// Until the parent and all children have answered, or patience runs out. What fails is tried again.
  void listen() {
    for (Child& child : children_) {
      post(child.rank, child.greeting);
      post(child.rank, child.report);
    }
    const std::int64_t start_ns = monotonic_ns();
    bool shown = children_.empty();
    for (std::int64_t waited_ns = 0, next_try_ns = 0; waited_ns < patience_ns(ranks_);
         usleep(nap_us(ranks_))) {
      // Ever more rarely, since thousands of hosts may be asking one server.
      const std::int64_t pause_ns =
          std::clamp<std::int64_t>(waited_ns / 2, has_levels() ? 100'000'000 : 1'000'000, 500'000'000);
      if (!shown && waited_ns >= next_try_ns) {
        shown = create_own_file();
        next_try_ns = waited_ns + pause_ns;
      }
      if (rank_ != 0 && !greeted_ && !board_->has(parent()) && board_->take_turn()) {
        look_for_parents();
        board_->end_turn(pause_ns);
      }
      if (rank_ != 0 && !greeted_ && board_->has(parent())) greet();
      acknowledged_ = acknowledged_ || (greeted_ && has_come(from_parent_));
      if (hear_children() && (rank_ == 0 || acknowledged_)) break;
      waited_ns = monotonic_ns() - start_ns;
    }
    if (!children_.empty()) unlink(own_path_.c_str());
  }

  void greet() {
    post(parent(), from_parent_);
    send(parent(), {});
    greeted_ = true;
  }

  /// Returns whether all have been heard.
  bool hear_children() {
    for (Child& child : children_) {
      if (child.heard || !has_come(child.greeting)) continue;
      child.heard = true;
      send(child.rank, {});
    }
    return std::ranges::all_of(children_, &Child::heard);
  }

  RollMessage gather_reports() {
    RollMessage all{1, ranks_, 0};
    for (Child& child : children_) {
      if (child.heard) sleep_until_complete(child.report.request);
      const RollMessage report =
          child.heard && child.report.message.yes != 0 ? child.report.message : RollMessage{0, child.rank, 1};
      all.first_absent = std::min(all.first_absent, report.first_absent);
      all.absent += report.absent;
    }
    return all;
  }

  [[nodiscard]] bool create_own_file() const {
    const int file = open(own_path_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0;
  }

  void look_for_parents() {
    // Opening the folder makes an NFS client drop what it remembers of names that were not there.
    const int folder = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    if (!has_levels() && faccessat(folder, roots_file_.c_str(), F_OK, 0) == 0) board_->set(0);
    DIR* listing = has_levels() ? fdopendir(folder) : nullptr;
    while (const dirent* entry = listing == nullptr ? nullptr : readdir(listing)) {
      if (std::string_view(entry->d_name).starts_with(stem_))
        board_->set(std::strtoul(entry->d_name + stem_.size(), nullptr, 10));
    }
    listing == nullptr ? close(folder) : closedir(listing);
  }

  std::string folder_;
  std::string own_path_;
  std::string stem_;  ///< of the parents' files
  std::string roots_file_;
  std::optional<HostBoard> board_;  ///< with a flag for each parent whose file was seen
  int rank_ = 0;
  int ranks_ = 0;
  int tag_ = 0;
  std::vector<Child> children_;
  Receive from_parent_;
  bool greeted_ = false;
  bool acknowledged_ = false;
};

}  // namespace

Attendance call_roll(const std::string& shared_folder, const std::string& launch) {
  const auto roll = std::make_shared<RollCall>(shared_folder, launch);
  at_finalize([roll] { roll->stop_receiving(); });
  return roll->run();
}

}  // namespace a2av::preload
