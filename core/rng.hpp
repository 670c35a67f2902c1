#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace flotilla {

/// SplitMix64 (Steele, Lea and Flood, 2014). The standard distributions differ between
/// standard libraries, and a seed must replay alike everywhere, so the draws are defined here.
class Rng {
 public:
  using result_type = std::uint64_t;

  explicit Rng(std::uint64_t seed) : state_(seed) {}

  /// An independent stream. It leaves this one untouched, so a new user shifts nobody's draws.
  [[nodiscard]] Rng fork(std::uint64_t label) const { return Rng(Rng(state_ ^ Rng(label)())()); }
  [[nodiscard]] Rng fork(std::string_view label) const {
    Rng stream = *this;
    for (const char letter : label) stream = stream.fork(static_cast<unsigned char>(letter));
    return stream;
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// In [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>((*this)() >> 11) * 0x1p-53;
  }
  /// In [0, count).
  std::size_t below(std::size_t count) { return (*this)() % count; }
  bool chance(double probability) { return uniform() < probability; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t state_;
};

}  // namespace flotilla
