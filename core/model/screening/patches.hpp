#pragma once

#include <span>
#include <vector>

#include "core/model/screening/tracks.hpp"

/// A patch of water with a sharp edge gives runs of readings at one height, as a spiking sensor
/// does. But it has no sound reading inside it.
namespace flotilla::screening {

/// Whether none of the `sound` places lies among the `raised` ones, which a track met in so many
/// `runs`.
bool could_be_one_patch(std::span<const Point> raised, std::span<const Point> sound, int runs);

/// The samples flagged as spikes that are several long passes over one patch. `tracks` still hold
/// the flagged readings.
std::vector<std::size_t> find_patches(std::span<const Track> tracks,
                                      std::span<const ReadingFlag> flags);

}  // namespace flotilla::screening
