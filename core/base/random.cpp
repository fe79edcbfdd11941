#include "core/base/random.hpp"

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace a2av {

struct Random::Engine : boost::random::mt19937_64 {
  using boost::random::mt19937_64::mt19937_64;
};

Random::Random(std::uint64_t seed) : engine_(std::make_unique<Engine>(seed)) {}
Random::~Random() = default;

std::uint64_t Random::below(std::uint64_t limit) {
  return boost::random::uniform_int_distribution<std::uint64_t>(0, limit - 1)(*engine_);
}

double Random::uniform() { return boost::random::uniform_01<double>()(*engine_); }
double Random::normal() { return boost::random::normal_distribution<double>()(*engine_); }

}  // namespace a2av
