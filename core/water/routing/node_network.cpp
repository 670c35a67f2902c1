#include "core/water/routing/node_network.hpp"

namespace flotilla::water {
namespace {

constexpr double kWantedNodes = 3000;
/// In spacings. It takes in a knight's move, so a lattice path is at most 2.8% too long.
constexpr double kReach = 2.3;

}  // namespace

NodeNetwork::NodeNetwork(const FreeSpace& free_space)
    : free_space_(free_space),
      layout_(lay_out(free_space)),
      place_index_(layout_.places),
      graph_(join_places()),
      to_nodes_(layout_.places.size()) {
  for (int node = 0; node < std::ssize(nodes()); ++node) to_nodes_.offer(node, 0, node);
  graph_.dijkstra(to_nodes_);
}

NodeNetwork::Layout NodeNetwork::lay_out(const FreeSpace& free_space) {
  const std::span<const Polygon> parts = free_space.parts();
  double bank_m = 0;
  for (const Path* ring : rings_of(parts)) bank_m += path_length_m(*ring);
  Layout layout;
  // A mere thread of water has a long bank for its area, so the bank bounds the spacing too.
  constexpr double kMostBankVerticesPerNode = 10;
  layout.spacing_m = std::max(std::sqrt(area_m2(parts) / kWantedNodes),
                              bank_m / kWantedNodes / kMostBankVerticesPerNode);
  layout.places = free_space.inner().lattice(layout.spacing_m);
  std::vector<bool> has_node(parts.size());
  for (const Point node : layout.places) {
    layout.parts.push_back(free_space.entry_or_nearest(node).id);
    has_node[layout.parts.back()] = true;
  }
  for (int part = 0; part < std::ssize(parts); ++part) {
    if (has_node[part]) continue;
    layout.places.push_back(parts[part].outer[0]);
    layout.parts.push_back(part);
  }
  layout.node_count = layout.places.size();
  for (int part = 0; part < std::ssize(parts); ++part) {
    for (const Path* ring : rings_of(parts.subspan(part, 1))) add_bank(*ring, part, layout);
  }
  return layout;
}

void NodeNetwork::add_bank(const Path& ring, int part, Layout& layout) {
  const int first = static_cast<int>(layout.places.size());
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    const int pieces = 1 + static_cast<int>(distance_m(ring[i], next) / layout.spacing_m);
    for (int piece = 0; piece < pieces; ++piece) {
      layout.bank_legs.emplace_back(layout.places.size(), layout.places.size() + 1);
      layout.places.push_back(between(ring[i], next, static_cast<double>(piece) / pieces));
      layout.parts.push_back(part);
    }
  }
  layout.bank_legs.back().second = first;
}

Graph NodeNetwork::join_places() const {
  // Of bank vertices that lie close together, only the first is joined across the water.
  constexpr double kHubsInSpacing = 3;
  Path hubs;
  std::vector<int> hub_vertices;
  for (int vertex = 0; vertex < std::ssize(layout_.places); ++vertex) {
    const Point place = layout_.places[vertex];
    if (vertex <= std::ssize(nodes()) || layout_.parts[vertex] != layout_.parts[vertex - 1] ||
        distance_m(place, hubs.back()) > layout_.spacing_m / kHubsInSpacing) {
      hubs.push_back(place);
      hub_vertices.push_back(vertex);
    }
  }
  const PointIndex hub_index(hubs);
  std::vector<Graph::Leg> legs = layout_.bank_legs;
  for (const int vertex : hub_vertices) {
    const Foot hub{layout_.places[vertex], 0, layout_.parts[vertex]};
    for (const auto& near : hub_index.within(hub.position, kReach * layout_.spacing_m)) {
      const int other = hub_vertices[near.index];
      if (other > vertex && is_visible(hub, other)) legs.emplace_back(vertex, other);
    }
  }
  return {layout_.places, legs};
}

bool NodeNetwork::is_visible(const Foot& entry, int vertex) const {
  return entry.id == layout_.parts[vertex] &&
         free_space_.keeps_margin(entry.position, layout_.places[vertex]);
}

Labels NodeNetwork::nearest_seeds(std::span<const Point> seeds) const {
  std::vector<Foot> entries;
  std::vector<Point> starts;
  for (const Point seed : seeds) {
    entries.push_back(free_space_.entry_or_nearest(seed));
    starts.push_back(entries.back().position);
  }
  const PointIndex start_index(starts);

  // No way through water beats a straight line, so the nearest seed wins wherever it is in sight.
  Labels labels(layout_.places.size());
  std::vector<bool> exact(layout_.places.size());
  std::vector<int> hidden;
  for (int vertex = 0; vertex < std::ssize(layout_.places); ++vertex) {
    const Point place = layout_.places[vertex];
    const auto nearest =
        vertex < std::ssize(nodes()) ? start_index.nearest(place) : PointIndex::Found{};
    if (nearest && is_visible(entries[nearest.index], vertex)) {
      exact[vertex] = true;
      labels.offer(vertex, nearest.distance_m(), static_cast<int>(nearest.index));
    } else {
      hidden.push_back(vertex);
    }
  }
  if (hidden.front() < std::ssize(nodes())) {
    for (const int vertex : hidden) {
      const auto seed = start_index.nearest_within(
          layout_.places[vertex], kReach * layout_.spacing_m,
          [&](std::size_t index) { return is_visible(entries[index], vertex); });
      if (seed) labels.offer(vertex, seed.distance_m(), static_cast<int>(seed.index));
    }
    graph_.dijkstra(labels, exact);
  }
  labels.distance_m.resize(layout_.node_count);
  labels.source.resize(layout_.node_count);
  return labels;
}

std::vector<double> NodeNetwork::distances_from_m(
    std::span<const std::pair<std::size_t, double>> starts) const {
  Labels labels(layout_.places.size());
  for (const auto& [node, gone_m] : starts) labels.offer(static_cast<int>(node), gone_m, 0);
  graph_.dijkstra(labels);
  labels.distance_m.resize(layout_.node_count);
  return std::move(labels.distance_m);
}

std::size_t NodeNetwork::nearest_node(Point position) const {
  const Foot entry = free_space_.entry_or_nearest(position);
  const auto node =
      place_index_.nearest_within(entry.position, layout_.spacing_m, [&](std::size_t vertex) {
        return vertex < nodes().size() && is_visible(entry, static_cast<int>(vertex));
      });
  if (node) return node.index;
  const auto bank = place_index_.nearest_within(entry.position, kInfinity, [&](std::size_t vertex) {
    return to_nodes_.source[vertex] >= 0 && is_visible(entry, static_cast<int>(vertex));
  });
  return bank ? to_nodes_.source[bank.index] : 0;
}

}  // namespace flotilla::water
