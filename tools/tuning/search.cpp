#include "tools/tuning/search.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "analysis/statistics/estimates.hpp"
#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/base/units.hpp"

namespace a2av::tuning {
namespace {

constexpr int most_rounds = 7;
constexpr std::size_t least_survivors = 3;
constexpr int launches_together = 3;
constexpr double least_pairs = 3;
constexpr double most_pairs = 20;
/// Of the time.
constexpr double share_for_confirming = 0.4;
constexpr double share_for_combining = 0.1;

class Searcher {
 public:
  Searcher(std::span<const Candidate> candidates, double launch_s, const SearchHooks& hooks)
      : candidates_(candidates), hooks_(hooks), lengths_{launch_s}, whole_s_(hooks.time_left()) {
    for (Id id = 0; id < candidates.size(); ++id) contenders_.push_back({{id}});
  }

  Search run() {
    Search found;
    const std::vector<Contender*> survivors = screen(pair());
    if (!survivors.empty()) confirm(*combine(survivors), found);
    for (Contender& contender : contenders_) contender.ratio = ratio_of(contender);
    found.contenders.assign(contenders_.begin(), contenders_.end());
    std::ranges::stable_sort(found.contenders, {}, [](const Contender& each) {
      return std::isnan(each.ratio) ? INFINITY : each.ratio;
    });
    return found;
  }

 private:
  [[nodiscard]] double launch_s() const { return median(lengths_); }
  [[nodiscard]] double ratio_of(const Contender& contender) const {
    if (contender.seconds.empty()) return contender.paired_ratio;
    return contender.failure.empty() ? median(contender.seconds) / median(as_is_.seconds) : unknown;
  }
  [[nodiscard]] double confirming_s() const {
    return std::clamp(share_for_confirming * whole_s_, 2 * (least_pairs + 0.5) * launch_s(),
                      2 * most_pairs * launch_s());
  }
  [[nodiscard]] bool has_time(double launches, double reserve_s) const {
    return hooks_.time_left() > launches * launch_s() + reserve_s;
  }

  /// The launch before the search finds the files cold, and does more. So a quicker one takes its place.
  void note_length(double seconds) {
    if (lengths_.size() == 1) lengths_[0] = std::min(lengths_[0], seconds);
    lengths_.push_back(seconds);
  }

  /// None if the time ran out.
  std::optional<Attempt> attempt(const Choice& choice, std::uint64_t seed, const std::string& stage) {
    const double left_s = hooks_.time_left();
    hooks_.show(stage);
    // What takes this long is no gain, even if it does not hang. But a busy launcher must not pass for one.
    const double patience_s = 3 * launch_s() + std::max(3.0, whole_s_ / 16);
    const Attempt made = hooks_.launch(choice, seed, std::min(left_s, patience_s));
    if (made.failure.empty() && choice.empty()) note_length(left_s - hooks_.time_left());
    if (!made.failure.empty() && left_s <= patience_s && hooks_.time_left() <= launch_s())
      return std::nullopt;
    return made;
  }

  /// Throws an Error if it fails. A launcher that hangs may only be busy, and has until the time runs out.
  double launch_as_it_is(std::uint64_t seed, const std::string& stage) {
    while (true) {
      const std::optional<Attempt> made = attempt({}, seed, stage);
      if (!made || made->failure.empty()) return made ? made->seconds : unknown;
      if (made->ending != Attempt::Ending::stopped)
        fail("the launcher no longer works, even without any setting ({}), so nothing is concluded{}",
             made->failure, made->output);
    }
  }

  /// Unknown if it failed, or if the time ran out. A launch that fails is the contender's fault only if one
  /// without it then works.
  double launch(Contender& contender, std::uint64_t seed, const std::string& stage) {
    if (contender.choice.empty()) return launch_as_it_is(seed, stage);
    const std::optional<Attempt> made = attempt(contender.choice, seed, stage);
    if (!made || (made->ending != Attempt::Ending::ran && std::isnan(launch_as_it_is(seed, stage))))
      return unknown;
    contender.failure = made->failure;
    contender.never_ran = made->ending != Attempt::Ending::ran && contender.seconds.empty();
    return made->seconds;
  }

  void sample(Contender& contender, const std::string& stage) {
    contender.seconds.push_back(launch(contender, 1, stage));
  }

  /// Those that need launches of their own: all but those that gained nothing within a launch.
  std::vector<Contender*> pair() {
    if (hooks_.pair) {
      hooks_.show("the candidates that can share a launch");
      const std::vector<double> ratios = hooks_.pair(hooks_.time_left() / 4);
      for (Id id = 0; id < ratios.size(); ++id) contenders_[id].paired_ratio = ratios[id];
    }
    std::vector<Contender*> alive;
    for (Contender& contender : contenders_) {
      if (!(contender.paired_ratio >= 1 - least_gain)) alive.push_back(&contender);
    }
    return alive;
  }

  /// Those that look like a gain, the best first.
  std::vector<Contender*> screen(std::vector<Contender*> alive) {
    const auto by_time = [](const Contender* each) { return median(each->seconds); };
    Random random(1);
    bool in_time = true;
    for (int round = 1; round <= most_rounds && in_time && !alive.empty(); ++round) {
      std::vector<Contender*> order = alive;
      order.insert(order.begin(), &as_is_);
      if (round > 1) random.shuffle(order);
      for (Contender* contender : order) {
        // Every candidate's first launch goes before any combination.
        const double reserve_s = round > 1              ? confirming_s() + share_for_combining * whole_s_
                                 : contender == &as_is_ ? 0
                                                        : 2 * (least_pairs + 0.5) * launch_s();
        in_time = has_time(1, reserve_s);
        if (!in_time) break;
        sample(*contender, fmt::format("round {}, with {}", round, count_of(alive.size(), "candidate")));
      }
      std::erase_if(
          alive, [&](const Contender* each) { return !each->failure.empty() || std::isnan(by_time(each)); });
      std::ranges::stable_sort(alive, {}, by_time);
      // One launch says little, so the first cut is the gentlest.
      alive.resize(std::min(alive.size(),
                            std::max(least_survivors, round == 1 ? 2 * alive.size() / 3 : alive.size() / 2)));
    }
    std::erase_if(alive, [&](const Contender* each) { return !(ratio_of(*each) < 1 - least_gain); });
    return alive;
  }

  /// A survivor is added only if it gains on top of those before it.
  Contender* combine(const std::vector<Contender*>& survivors) {
    Contender* best = survivors[0];
    for (const Contender* other : survivors) {
      const Id added = other->choice[0];
      if (std::ranges::any_of(best->choice,
                              [&](Id id) { return candidates_[id].topic == candidates_[added].topic; }) ||
          !has_time(launches_together, confirming_s()))
        continue;
      Contender& both = contenders_.emplace_back(Contender{best->choice});
      both.choice.push_back(added);
      for (int i = 0; i < launches_together && both.failure.empty(); ++i) sample(both, "the best together");
      if (ratio_of(both) < (1 - least_gain) * ratio_of(*best)) best = &both;
    }
    return best;
  }

  /// Their number depends on the time alone. To stop once the gain looks clear would let luck back in.
  void confirm(Contender& finalist, Search& found) {
    std::vector<double> ratios;
    for (std::uint64_t pair = 0; static_cast<double>(pair) < most_pairs && has_time(2.5, 0); ++pair) {
      const std::string stage = fmt::format("confirming the best, pair {}", pair + 1);
      const bool leads = pair % 2 == 0;
      const double first = launch(leads ? finalist : as_is_, 2 + pair, stage);
      const double second = launch(leads ? as_is_ : finalist, 2 + pair, stage);
      if (!finalist.failure.empty()) return;
      if (first > 0 && second > 0) ratios.push_back(leads ? first / second : second / first);
    }
    found.finalist = finalist.choice;
    found.pairs = ratios.size();
    found.ratio = estimate_median(std::move(ratios));
  }

  std::span<const Candidate> candidates_;
  const SearchHooks& hooks_;
  std::vector<double> lengths_;  ///< of the launches as it is
  double whole_s_;
  Contender as_is_;
  std::deque<Contender> contenders_;
};

}  // namespace

Search search(std::span<const Candidate> candidates, double launch_s, const SearchHooks& hooks) {
  return Searcher(candidates, launch_s, hooks).run();
}

}  // namespace a2av::tuning
