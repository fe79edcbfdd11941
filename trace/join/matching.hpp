#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "trace/join/rank_log.hpp"

namespace a2av {

/// Finds, log by log, the records that belong to one call.
class Matching {
 public:
  struct Side {
    Group ranks;
    Rank first_side = 0;
    Rank lowest = 0;      ///< the member whose log is added first
    bool logged = false;  ///< every member has a log
  };
  struct Channel {
    Id side = 0;
    Id communicator = 0;  ///< the channel itself, unless it is a persistent request
  };
  /// One rank's part in a call.
  struct Part {
    Span span;
    Id send_row = 0;
    Id receive_row = 0;
    std::uint32_t page_faults = 0;
  };
  struct JointCall {
    Id channel = 0;
    Form form;
    Id site = no_id;
    Rank arrived = 0;
    std::uint64_t first_part = 0;
  };

  /// `logged[rank]` says whether that rank's log will be added.
  explicit Matching(std::vector<bool> logged) : events(logged.size()), logged_(std::move(logged)) {}

  /// Logs must come in the order of their ranks.
  void add(const RankLog& log);

  [[nodiscard]] const Side& side_of(const JointCall& call) const {
    return sides[channels[call.channel].side];
  }

  std::vector<Side> sides;
  std::vector<Channel> channels;
  std::deque<std::string> rows;
  std::vector<Site> sites;
  std::vector<JointCall> calls;
  std::deque<Part> parts;
  std::vector<std::vector<Event>> events;  ///< each rank's own order
  bool unmatched = false;                  ///< some record has no counterpart on another rank

 private:
  struct Seat {
    Id channel = 0;
    Rank position = 0;
  };
  struct KeyHash {
    std::size_t operator()(const std::pair<Id, std::uint64_t>& key) const {
      return key.second + key.first * 0x9E3779B97F4A7C15;
    }
  };

  Id side_for(const LoggedChannel& channel);
  std::vector<Seat> seats_of(const RankLog& log);
  Id row_for(const std::string& row);
  Id site_for(const Site& site);
  Id call_for(const rank_log::CallRecord& record, Id channel, Rank rank);

  std::vector<bool> logged_;
  std::map<std::pair<Rank, Group>, Id> side_ids_;
  std::map<std::tuple<Id, Id, std::uint64_t>, Id> channel_ids_;
  std::unordered_map<std::string_view, Id> row_ids_;
  std::unordered_map<std::string, Id> site_ids_;
  std::unordered_map<std::pair<Id, std::uint64_t>, Id, KeyHash> call_ids_;
};

}  // namespace a2av
