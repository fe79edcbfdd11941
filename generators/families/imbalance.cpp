#include "generators/families/imbalance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

using End = Rank Share::*;

constexpr double promised_tolerance = 0.01;
constexpr double max_strength = 60;
constexpr double tiny = 1e-9;

/// One side's loads. A rank's load is 1 byte per message, and its `extra`, which is what weights share out.
class Margin {
 public:
  Margin(const Shape& shape, Bytes total, End end)
      : end_(end),
        total_(static_cast<double>(total)),
        spare_(total_ - static_cast<double>(shape.shares.size())),
        messages_(shape.ranks),
        weights_(shape.ranks) {
    for (const Share& share : shape.shares) {
      messages_[share.*end] += 1;
      weights_[share.*end] += share.weight;
    }
    const std::vector<double> extra = scaled(weights_, spare_);
    for (Rank rank = 0; rank < shape.ranks; ++rank) {
      loads_.push_back(messages_[rank] + extra[rank]);
      if (messages_[rank] > 0) order_.push_back(rank);
    }
    // Equal receivers count down from the last, so that the hottest cell is not a message to self.
    if (end == &Share::dst) std::ranges::reverse(order_);
    std::ranges::stable_sort(order_, std::greater(),
                             [&](Rank rank) { return static_cast<float>(loads_[rank]); });
    for (std::size_t place = 0; place < order_.size(); ++place) {
      penalties_.push_back(shape.hot_ranks == 0 ? std::log(static_cast<double>(place + 1))
                                                : static_cast<double>(place >= shape.hot_ranks));
    }
  }

  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] double imbalance() const {
    return std::ranges::max(loads_) * static_cast<double>(loads_.size()) / total_;
  }
  [[nodiscard]] ImbalanceRange range() const {
    return {imbalance_of(extra_at(-1)), imbalance_of(extra_at(max_strength))};
  }

  /// The extras that come nearest to that imbalance.
  [[nodiscard]] std::vector<double> extra_for(double target) const {
    double low = target < imbalance() ? -1 : 0;
    double high = target < imbalance() ? 0 : max_strength;
    for (int step = 0; step < 36; ++step) {
      const double middle = (low + high) / 2;
      (imbalance_of(extra_at(middle)) < target ? low : high) = middle;
    }
    return extra_at(low);
  }

  /// Scales each rank's weights so that they add up to its entry of `extra`.
  void impose(const std::vector<double>& extra, Shape& shape) const {
    for (Share& share : shape.shares) {
      share.weight = std::max(share.weight / weights_[share.*end_] * extra[share.*end_], tiny * tiny);
    }
  }

 private:
  static std::vector<double> scaled(std::vector<double> values, double sum) {
    const double factor = sum / std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value *= factor;
    return values;
  }

  /// At strength -1 the active ranks are level, at 0 they are as they were, and above that ever steeper.
  [[nodiscard]] std::vector<double> extra_at(double strength) const {
    std::vector<double> loads(loads_.size());
    for (std::size_t place = 0; place < order_.size(); ++place) {
      const double load = loads_[order_[place]];
      loads[order_[place]] =
          strength < 0 ? std::pow(load, 1 + strength) : load * std::exp(-strength * penalties_[place]);
    }
    std::vector<double> extra = scaled(std::move(loads), total_);
    for (const Rank rank : order_) extra[rank] = std::max(extra[rank] - messages_[rank], tiny);
    return scaled(std::move(extra), spare_);
  }

  [[nodiscard]] double imbalance_of(const std::vector<double>& extra) const {
    double most = 0;
    for (const Rank rank : order_) most = std::max(most, messages_[rank] + extra[rank]);
    return most * static_cast<double>(extra.size()) / total_;
  }

  End end_;
  double total_;
  double spare_;
  std::vector<double> messages_;
  std::vector<double> weights_;
  std::vector<double> loads_;
  std::vector<Rank> order_;  ///< the active ranks, heaviest first
  std::vector<double> penalties_;
};

void adjust_one_side(Shape& shape, Bytes total, double imbalance, End end, bool hold_other_side) {
  const End other = end == &Share::src ? &Share::dst : &Share::src;
  const std::vector<double> extra = Margin(shape, total, end).extra_for(imbalance);
  const std::vector<double> others = Margin(shape, total, other).weights();
  // Only a few turns: where the two sides cannot both be met, more would starve the pairs that are in the
  // way.
  for (int turn = hold_other_side ? 8 : 0; turn > 0; --turn) {
    Margin(shape, total, end).impose(extra, shape);
    Margin(shape, total, other).impose(others, shape);
  }
  Margin(shape, total, end).impose(extra, shape);
}

void adjust_both_sides(Shape& shape, Bytes total, double imbalance) {
  for (int turn = 0; turn < 400; ++turn) {
    const Margin margin(shape, total, turn % 2 == 0 ? &Share::src : &Share::dst);
    if (turn > 0 && std::abs(margin.imbalance() / imbalance - 1) < promised_tolerance / 20) return;
    margin.impose(margin.extra_for(imbalance), shape);
  }
}

}  // namespace

ImbalanceRange imbalance_range(const Shape& shape, Bytes total, Side side) {
  if (shape.shares.empty()) return {};
  if (side != Side::both) return Margin(shape, total, side == Side::send ? &Share::src : &Share::dst).range();
  const ImbalanceRange send = imbalance_range(shape, total, Side::send);
  const ImbalanceRange recv = imbalance_range(shape, total, Side::recv);
  return {std::max(send.low, recv.low), std::min(send.high, recv.high)};
}

void require_in_range(double imbalance, ImbalanceRange range, std::string_view subject,
                      std::string_view remedy) {
  // The ends are printed rounded, and what is printed must be accepted.
  constexpr double slack = 1.002;
  if (imbalance >= 1 && imbalance * slack >= range.low && imbalance <= range.high * slack) return;
  const std::string ending = remedy.empty() ? "" : fmt::format("; {}", remedy);
  if (range.low > range.high * slack)
    fail_usage("{} cannot have the same imbalance on both sides{}", subject, ending);
  fail_usage("imbalance {:g} is out of reach: {} can have from {:.4g} to {:.4g}{}", imbalance, subject,
             range.low, range.high, ending);
}

std::vector<Cell> with_imbalance(Shape shape, Bytes total, double imbalance, Side side,
                                 bool hold_other_side) {
  if (total > shape.shares.size() && side == Side::both) adjust_both_sides(shape, total, imbalance);
  if (total > shape.shares.size() && side != Side::both) {
    adjust_one_side(shape, total, imbalance, side == Side::send ? &Share::src : &Share::dst, hold_other_side);
  }
  std::vector<Cell> cells = to_cells(shape, total);
  for (const auto end : {&Cell::src, &Cell::dst}) {
    if (side == (end == &Cell::src ? Side::recv : Side::send)) continue;
    const double reached = imbalance_of(cells, shape.ranks, end);
    if (std::abs(reached / imbalance - 1) <= promised_tolerance) continue;
    const bool coarse = total / shape.ranks < 1000;
    fail_usage("imbalance {:g} cannot be met within 1%: the nearest is {:.4g}, because {}", imbalance,
               reached,
               coarse ? "whole bytes are too coarse; use larger messages"
                      : "these pairs tie the two sides together; use --side send or recv");
  }
  return cells;
}

}  // namespace a2av
