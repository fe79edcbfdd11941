// The fit is on logarithms: of each time's ratio to the measured one, and of how much slower each parameter
// is than its default. The defaults pull weakly, and so decide only what the data leave open.
#include "model/fit/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/base/parallel.hpp"
#include "model/fit/least_squares.hpp"

namespace a2av::model {
namespace {

/// Of each run, the costliest batches are fitted: so many, as long as their work stays below the second.
constexpr std::size_t max_fitted_batches = 12;
constexpr double usual_fitted_work = 3e6;
/// An input's figures err together, so they count as no more than this many independent ones.
constexpr double most_independent_figures = 8;
/// The 95% point of χ² with one degree of freedom.
constexpr double usual_allowance = 3.84;

/// Like its argument near 0. Far from it, one odd figure cannot pull the fit along.
double softened(double deviations) { return 2 * std::asinh(deviations / 2); }

using Figure = double (*)(const ObservedCall&);
constexpr Figure longest_time = [](const ObservedCall& call) { return call.times.time; };
constexpr Figure mean_time = [](const ObservedCall& call) { return call.times.mean; };
constexpr Figure shortest_time = [](const ObservedCall& call) { return call.shortest; };
constexpr Figure transfer_time = [](const ObservedCall& call) { return call.times.transfer; };

struct Target {
  Id call = 0;  ///< among its batch's
  Figure figure = nullptr;
  double seconds = 0;
  double weight = 0;
};

struct FittedBatch {
  const FitInput* input = nullptr;
  const Scenario* scenario = nullptr;
  const Batch* batch = nullptr;
  double seconds = 0;  ///< of all the calls that it stands for
  std::vector<Target> targets{};
};

/// With the medians over all the batches that it stands for.
FittedBatch fitted_batch(const FitInput& input, const ObservedRun& run, std::span<const Batch* const> alike) {
  FittedBatch fitted{&input, &run.scenario, &run.scenario.batches()[alike[0]->like]};
  for (Id call = 0; call < fitted.batch->own; ++call) {
    const auto usual = [&](Figure figure) {
      std::vector<double> seconds;
      for (const Batch* batch : alike) seconds.push_back(figure(run.kinds[batch->kinds[call]]));
      return median(std::move(seconds));
    };
    double calls = 0;
    for (const Batch* batch : alike)
      calls += static_cast<double>(input.kinds[batch->kinds[call]].calls.size());
    // The transfer has no waiting in it. Without that, the ranks' spread tells waiting from moving bytes.
    const bool has_transfer = usual(transfer_time) > 0;
    const double seconds = calls * usual(has_transfer ? transfer_time : longest_time);
    if (!(seconds > 0)) continue;
    fitted.seconds += seconds;
    const double weight = input.of_replay ? 1 : std::sqrt(seconds);
    fitted.targets.push_back({call, has_transfer ? transfer_time : longest_time, seconds / calls, weight});
    for (const Figure figure : {mean_time, shortest_time}) {
      if (!has_transfer && usual(figure) > 0)
        fitted.targets.push_back({call, figure, usual(figure), weight / 4});
    }
  }
  return fitted;
}

std::vector<FittedBatch> fitted_batches(const FitInput& input) {
  std::vector<FittedBatch> chosen;
  for (const ObservedRun& run : input.runs) {
    std::map<Id, std::vector<const Batch*>> alike;
    for (const Batch& batch : run.scenario.batches()) alike[batch.like].push_back(&batch);
    std::vector<FittedBatch> batches;
    for (const auto& [like, members] : alike) batches.push_back(fitted_batch(input, run, members));
    std::erase_if(batches, [](const FittedBatch& batch) { return batch.targets.empty(); });
    std::ranges::stable_sort(batches, std::greater(), &FittedBatch::seconds);
    double work = 0;
    for (std::size_t index = 0;
         index < std::min(batches.size(), max_fitted_batches) && work < usual_fitted_work; ++index) {
      // A replay's cheap cases tell of the latencies, so they take turns with the costly ones.
      const std::size_t place = !input.of_replay ? index
                                : index % 2 == 0 ? index / 2
                                                 : batches.size() - 1 - index / 2;
      work += run.scenario.work(*chosen.emplace_back(batches[place]).batch, {});
    }
  }

  double all = 0;
  double figures = 0;
  for (const FittedBatch& batch : chosen) {
    for (const Target& target : batch.targets) {
      all += target.weight;
      ++figures;
    }
  }
  const double counted = input.of_replay ? figures : std::min(figures, most_independent_figures);
  for (FittedBatch& batch : chosen) {
    for (Target& target : batch.targets) target.weight *= counted / all;
  }
  return chosen;
}

/// The fit under one library.
class Candidate {
 public:
  Candidate(std::span<const FittedBatch> batches, const Library& library)
      : batches_(batches), library_(library) {
    write_scripts();
    const Vector start = starting_point();
    fit_.emplace([this](const Vector& point) { return residuals_at(point); }, start, free_);
  }
  /// Another try, from parameters that are near to what `like` has found.
  Candidate(const Candidate& like, const Parameters& start)
      : batches_(like.batches_), library_(start.library), free_(like.free_) {
    write_scripts();
    Vector point;
    for (const ParameterRow& row : parameter_table)
      point.push_back((row.unit == Unit::bytes_per_s ? -1 : 1) *
                      std::log(start.*row.field / Parameters().*row.field));
    fit_.emplace([this](const Vector& each) { return residuals_at(each); }, point, free_);
  }
  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;

  [[nodiscard]] LeastSquares& fit() { return *fit_; }
  [[nodiscard]] double cost() const { return fit_->cost(); }
  [[nodiscard]] Parameters best() const { return parameters_at(fit_->point()); }

  [[nodiscard]] Parameters parameters_at(const Vector& point) const {
    Parameters parameters{library_};
    for (std::size_t i = 0; i < point.size(); ++i)
      parameter_table[i].slow_down(parameters, std::exp(point[i]));
    return parameters;
  }

  /// What no time depends on.
  [[nodiscard]] bool is_idle(std::size_t parameter) const {
    return std::ranges::count(free_, parameter) == 0;
  }

  /// The root of the mean square of the times' logarithmic errors. The costly calls count most, as they do in
  /// a total.
  [[nodiscard]] double misfit() const {
    const auto errors = errors_at(fit_->point());
    double squares = 0;
    double weights = 0;
    for (std::size_t index = 0; const FittedBatch& batch : batches_) {
      for (std::size_t target = 0; target < batch.targets.size(); ++target) {
        const auto [error, usual_weight] = errors[index++];
        const double weight = usual_weight * (batch.input->of_replay ? std::sqrt(batch.seconds) : 1);
        squares += weight * error * error;
        weights += weight;
      }
    }
    return std::sqrt(squares / weights);
  }

 private:
  void write_scripts() {
    scripts_.resize(batches_.size());
    in_parallel(batches_.size(), [&](std::size_t index) {
      const FittedBatch& batch = batches_[index];
      scripts_[index] = batch.scenario->script(*batch.batch, batch.input->library.value_or(library_));
    });
  }

  /// Per target, with its weight.
  [[nodiscard]] std::vector<std::pair<double, double>> errors_at(const Vector& point) const {
    const Parameters parameters = parameters_at(point);
    std::vector<std::pair<double, double>> errors;
    for (std::size_t index = 0; const FittedBatch& batch : batches_) {
      const std::vector<SimulatedCall> calls = Scenario::run(*batch.batch, scripts_[index++], parameters);
      for (const auto& [call, figure, seconds, weight] : batch.targets)
        errors.emplace_back(std::log(figure({calls[call].times, calls[call].shortest}) / seconds), weight);
    }
    return errors;
  }

  [[nodiscard]] Vector residuals_at(const Vector& point) const {
    Vector residuals;
    for (const auto& [error, weight] : errors_at(point))
      residuals.push_back(std::sqrt(weight) * softened(error / least_error));
    for (std::size_t i = 0; i < point.size(); ++i) {
      const double looseness = parameter_table[i].field == &Parameters::link_rate ? 3 : 1;
      residuals.push_back(std::asinh(point[i] / looseness));
    }
    return residuals;
  }

  /// A parameter that bounds no time has no slope, and the fit would not find that it should. So each starts
  /// near the slowest that the times allow, if that is slower than its default.
  Vector starting_point() {
    const double far = std::log(1e5);
    Vector start(parameter_table.size());
    const auto at_defaults = errors_at(start);
    std::vector<std::vector<std::pair<double, double>>> slowed(start.size());
    in_parallel(start.size(), [&](std::size_t parameter) {
      Vector point(start.size());
      point[parameter] = far;
      slowed[parameter] = errors_at(point);
    });
    const auto link = static_cast<std::size_t>(
        std::ranges::find(parameter_table, &Parameters::link_rate, &ParameterRow::field) -
        parameter_table.begin());
    const double shortfall = -std::ranges::min(at_defaults).first;
    for (std::size_t parameter = 0; parameter < start.size(); ++parameter) {
      // What traffic takes of a link counts wherever the link may, which a slower one shows.
      const std::size_t shown_by = parameter_table[parameter].unit == Unit::share ? link : parameter;
      if (slowed[shown_by] == at_defaults) continue;
      free_.push_back(parameter);
      const double slowest = far - std::ranges::max(slowed[parameter]).first - std::log(2.0);
      if (parameter_table[parameter].unit != Unit::share)
        start[parameter] = std::max(0.0, std::min(slowest, shortfall));
    }
    return start;
  }

  std::span<const FittedBatch> batches_;
  Library library_;
  std::vector<Script> scripts_;
  std::vector<std::size_t> free_;
  std::optional<LeastSquares> fit_;
};

/// How many times as large, or as small, the furthest parameter is.
double distance_between(const Parameters& a, const Parameters& b) {
  double furthest = a.library == b.library ? 1 : INFINITY;
  for (const ParameterRow& row : parameter_table)
    furthest = std::max({furthest, a.*row.field / b.*row.field, b.*row.field / a.*row.field});
  return furthest;
}

std::vector<Parameters> alternatives_to(Candidate& best, const std::deque<Candidate>& all, double allowance) {
  std::vector<Parameters> found;
  for (const Candidate& other : all) {
    if (&other != &best && other.cost() <= best.cost() + allowance) found.push_back(other.best());
  }
  for (const Vector& point : best.fit().far_points(allowance)) found.push_back(best.parameters_at(point));
  const Parameters centre = best.best();
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Parameters& each) { return distance_between(each, centre); });
  std::erase_if(found, [&](const Parameters& each) { return distance_between(each, centre) < 1.01; });
  // The others are not known at all, and need only two sets between them.
  for (const double factor : {4.0, 0.25}) {
    Parameters unknowns = centre;
    for (std::size_t i = 0; i < parameter_table.size(); ++i)
      parameter_table[i].slow_down(unknowns, best.is_idle(i) ? factor : 1);
    if (distance_between(unknowns, centre) > 1) found.insert(found.begin(), unknowns);
  }
  return found;
}

std::vector<std::string> undetermined_in(const ParameterSets& platform) {
  constexpr double widest_pinned = 2;
  std::vector<std::string> names;
  if (std::ranges::any_of(platform.alternatives, [&](const Parameters& each) {
        return library_text(each.library) != library_text(platform.best.library);
      }))
    names.emplace_back("algorithm");
  for (const ParameterRow& row : parameter_table) {
    if (const auto [least, most] = span_of(platform, row); most > widest_pinned * least)
      names.emplace_back(row.name);
  }
  return names;
}

Candidate& cheapest(std::deque<Candidate>& candidates) {
  return *std::ranges::min_element(candidates, {}, &Candidate::cost);
}

}  // namespace

double fitted_work(const FitInput& input) {
  double most = 0;
  const Scenario& scenario = input.runs[0].scenario;
  for (const Batch& batch : scenario.batches())
    most = std::max(most, scenario.work(batch, input.library.value_or(Library())));
  return most;
}

bool has_times_to_fit(const FitInput& input) { return !fitted_batches(input).empty(); }

Calibration calibrate(std::span<const std::unique_ptr<FitInput>> inputs) {
  constexpr int first_iterations = 2;
  constexpr int most_iterations = 20;
  constexpr Bytes eager_limit_of_tcp = 64 << 10;

  Calibration calibration;
  std::vector<FittedBatch> batches;
  std::vector<Library> libraries{{},
                                 {Algorithm::linear},
                                 {Algorithm::pairwise, false},
                                 {Algorithm::linear, false},
                                 library_with(Algorithm::scattered)};
  for (const auto& input : inputs) {
    if (!has_times_to_fit(*input)) fail("{} has no times to fit", input->name);
    if (fitted_work(*input) > max_fitted_work)
      fail("{} has calls that are too large to fit; calibrate on a smaller run, or with a launcher",
           input->name);
    std::ranges::move(fitted_batches(*input), std::back_inserter(batches));
    if (!input->library || !calibration.mpi.empty()) continue;
    libraries = {*input->library};
    calibration.mpi = input->mpi.substr(0, input->mpi.find_first_of(",\n"));
  }

  std::deque<Candidate> candidates;
  for (const Library& library : libraries)
    candidates.emplace_back(batches, library).fit().improve(first_iterations);
  for (Candidate& candidate : candidates) {
    if (candidate.cost() <= 2 * (cheapest(candidates).cost() + usual_allowance))
      candidate.fit().improve(most_iterations);
  }
  const auto try_from = [&](const Parameters& start) {
    const double before = cheapest(candidates).cost();
    LeastSquares& fit = candidates.emplace_back(cheapest(candidates), start).fit();
    fit.improve(first_iterations);
    if (fit.cost() < before + usual_allowance) fit.improve(most_iterations);
  };
  // With one stream on each host, a slow link looks like a slow core. Links differ far more than cores do.
  if (Parameters swapped = cheapest(candidates).best();
      swapped.off_node_rate < Parameters().off_node_rate / 4) {
    swapped.link_rate =
        std::min(swapped.link_rate, std::exchange(swapped.off_node_rate, Parameters().off_node_rate));
    try_from(swapped);
  }
  // Where the two directions of a link share it, that is too far from the default for the fit to find.
  if (Parameters shared = cheapest(candidates).best(); cheapest(candidates).misfit() > 2 * least_error) {
    shared.two_way_cost = 0.5;
    try_from(shared);
  }
  Candidate* best = &cheapest(candidates);
  Parameters more_eager = best->best();
  more_eager.library.eager_limit = eager_limit_of_tcp;
  candidates.emplace_back(*best, more_eager).fit().improve(first_iterations);
  if (candidates.back().cost() < best->cost() - 1) {
    best = &candidates.back();
    best->fit().improve(most_iterations);
  } else {
    candidates.pop_back();
  }

  ParameterSets& platform = calibration.platform;
  const double misfit = best->misfit();
  platform.best = best->best();
  platform.error = std::hypot(least_error, 2 * misfit);
  // Where even the best fits badly, the data decide less.
  platform.alternatives =
      alternatives_to(*best, candidates, usual_allowance * std::max(1.0, misfit / least_error));
  calibration.undetermined = undetermined_in(platform);
  for (const auto& input : inputs) calibration.inputs.push_back(set_beside(*input, platform.best));
  return calibration;
}

FittedInput set_beside(const FitInput& input, const Parameters& parameters) {
  const Scenario& scenario = input.runs[0].scenario;
  const std::vector<ObservedCall>& observed = input.runs[0].kinds;
  const std::vector<Batch>& batches = scenario.batches();
  std::vector<std::vector<SimulatedCall>> calls(batches.size());
  in_parallel(batches.size(), [&](std::size_t id) {
    if (batches[id].like == id)
      calls[id] = Scenario::run(
          batches[id], scenario.script(batches[id], input.library.value_or(parameters.library)), parameters);
  });
  std::vector<double> measured(observed.size());
  std::vector<double> predicted(observed.size());
  for (const Batch& batch : batches) {
    for (Id call = 0; call < batch.own; ++call) {
      if (const Id kind = batch.kinds[call]; !std::isnan(observed[kind].times.time)) {
        measured[kind] = observed[kind].times.time;
        predicted[kind] = calls[batch.like][call].times.time;
      }
    }
  }
  return {input.name, scenario.total(measured), scenario.total(predicted)};
}

}  // namespace a2av::model
