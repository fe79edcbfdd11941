#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/trace/join/layout_pool.hpp"
#include "core/trace/join/tallies.hpp"

namespace a2av {

/// Finds, log by log, the records that belong to one call. For each rank and call it keeps little more than
/// the trace will: the times and the page faults. Past a limit, it keeps those of only some calls.
class Matching {
 public:
  /// The ranks of a communicator.
  struct Members {
    Group ranks;
    Rank first_side = 0;
    std::vector<Rank> by_rank;  ///< the positions, in the order in which their logs are added
    bool logged = false;        ///< every member has a log
    Id no_rows = 0;             ///< where the chains of its calls' rows begin

    [[nodiscard]] Rank lowest() const { return ranks[by_rank.front()]; }
  };
  struct Channel {
    Id members = 0;
    Id communicator = 0;  ///< the channel itself, unless it is a persistent request
  };
  /// One rank's rows in a call, after those of the ranks before it. Calls with equal rows share their chain.
  struct RowLink {
    Id before = no_id;
    Id send = 0;
    Id receive = 0;
    RankLayout layout{};

    bool operator==(const RowLink&) const = default;
  };
  struct JointCall {
    Id channel = 0;
    Rank latest = 0;  ///< the last rank whose log had it
    std::uint64_t sequence = 0;
    Form form;
    Id site = no_id;
    Rank arrived = 0;
    Id rows = 0;              ///< the last link so far
    std::uint64_t first = 0;  ///< of its spans and page faults, which go by position
    bool timed = true;        ///< it has any
  };

  /// `logged[rank]` says whether that rank's log will be added.
  Matching(std::vector<bool> logged, std::size_t most_spans)
      : starts_of_rank(logged.size()), logged_(std::move(logged)), most_spans_(most_spans) {}

  /// Logs must come in the order of their ranks. Returns the numbers of the log's channels.
  std::vector<Id> add(const RankLog& log);
  /// Among `calls`; none if it has no such call.
  [[nodiscard]] Id find_call(Id channel, std::uint64_t sequence) const;
  /// Completes `spans`. One log's spans lie far apart there, so a few logs are held back and stored together,
  /// which saves most of the cache misses.
  void store_spans();

  [[nodiscard]] const Members& members_of(const JointCall& call) const {
    return members[channels[call.channel].members];
  }

  std::vector<Members> members;
  std::vector<Channel> channels;
  std::deque<std::string> rows;
  std::deque<RowLink> links;
  std::vector<Site> sites;
  std::vector<JointCall> calls;
  std::vector<Span> spans;
  std::vector<std::uint32_t> page_faults;
  std::vector<bool> faults_counted;
  std::vector<OfRankInCall<State>> states;  ///< in no order, like the flights
  std::vector<OfRankInCall<Flight>> flights;
  LayoutPool layout_pool;
  Tallies tallies;
  /// Orders in which ranks started their calls; neighbouring ranks with the same order share it.
  std::vector<std::vector<Id>> starts{1};
  std::vector<Id> starts_of_rank;
  std::map<Rank, std::vector<Event>> overlapping;  ///< the whole order, for ranks whose calls overlap
  bool unmatched = false;                          ///< some record has no counterpart on another rank

 private:
  struct Membership {
    Id channel = 0;
    Rank position = 0;
  };
  struct HeldSpan {
    std::uint64_t index = 0;
    Span span;
  };
  struct Hash {
    static constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
    std::size_t operator()(const std::pair<Id, std::uint64_t>& key) const {
      return key.second + key.first * odd;
    }
    std::size_t operator()(const RowLink& link) const {
      return (((link.send * odd + link.receive) * odd + link.layout.send) * odd + link.layout.receive) * odd +
             link.before;
    }
  };

  Id members_for(const RankRuns& first, const RankRuns& second);
  std::vector<Membership> memberships_of(const RankLog& log);
  Id row_for(const std::string& row);
  Id site_for(const Site& site);
  std::vector<bool> choose_timed(const RankLog& log, std::span<const Membership> memberships);
  Id call_for(const rank_log::CallRecord& record, Id channel, Rank rank, Id likely, bool timed);
  void keep_order(const RankLog& log, std::vector<Id> ids);

  std::vector<bool> logged_;
  std::size_t most_spans_;
  std::vector<std::vector<HeldSpan>> held_;  ///< per log
  std::map<std::pair<RankRuns, RankRuns>, Id> members_by_runs_;
  std::map<std::pair<Rank, Group>, Id> members_by_ranks_;
  std::map<std::tuple<Id, Id, std::uint64_t>, Id> channel_ids_;
  std::unordered_map<std::string_view, Id> row_ids_;
  std::unordered_map<std::string, Id> site_ids_;
  std::unordered_map<std::pair<Id, std::uint64_t>, Id, Hash> call_ids_;
};

}  // namespace a2av
