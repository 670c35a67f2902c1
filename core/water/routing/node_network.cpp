#include "core/water/routing/node_network.hpp"

namespace flotilla::water {
namespace {

constexpr double kWantedNodes = 3000;
/// In spacings. It takes in a knight's move, so a lattice path is at most 2.8% too long.
constexpr double kReach = 2.3;

}  // namespace

NodeNetwork::NodeNetwork(const Fairway& fairway)
    : fairway_(fairway),
      layout_(lay_out(fairway)),
      place_tree_(SegmentTree::of_points(layout_.places)),
      graph_(join_places()),
      to_nodes_(layout_.places.size()) {
  for (int node = 0; node < std::ssize(nodes()); ++node) to_nodes_.offer(node, 0, node);
  graph_.spread(to_nodes_);
}

NodeNetwork::Layout NodeNetwork::lay_out(const Fairway& fairway) {
  const std::span<const Polygon> parts = fairway.parts();
  double bank_m = 0;
  for (const Path* ring : rings_of(parts)) bank_m += path_length_m(*ring);
  Layout layout;
  // The second term bounds the vertices along the banks of a mere thread of water.
  layout.spacing_m = std::max(std::sqrt(area_m2(parts) / kWantedNodes), bank_m / kWantedNodes / 10);
  layout.places = fairway.inner().lattice(layout.spacing_m);
  std::vector<bool> has_node(parts.size());
  for (const Point node : layout.places) {
    layout.parts.push_back(fairway.entry_or_nearest(node).id);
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
  // Of a crowd of bank vertices only a few are joined across the water.
  std::vector<Segment> hubs;
  for (int vertex = 0; vertex < std::ssize(layout_.places); ++vertex) {
    const Point place = layout_.places[vertex];
    if (vertex <= std::ssize(nodes()) || layout_.parts[vertex] != layout_.parts[vertex - 1] ||
        distance_m(place, hubs.back().from) > layout_.spacing_m / 3) {
      hubs.push_back({place, place, vertex});
    }
  }
  const SegmentTree hub_tree(hubs);
  std::vector<Graph::Leg> legs = layout_.bank_legs;
  for (const Segment& hub : hubs) {
    hub_tree.for_each_within(hub.from, kReach * layout_.spacing_m, [&](const Foot& other) {
      if (other.id > hub.id && sees({hub.from, 0, layout_.parts[hub.id]}, other.id)) {
        legs.emplace_back(hub.id, other.id);
      }
    });
  }
  return {layout_.places, legs};
}

bool NodeNetwork::sees(const Foot& entry, int vertex) const {
  return entry.id == layout_.parts[vertex] &&
         fairway_.keeps_margin(entry.position, layout_.places[vertex]);
}

Labels NodeNetwork::nearest_seeds(std::span<const Point> seeds) const {
  std::vector<Foot> entries;
  std::vector<Point> starts;
  for (const Point seed : seeds) {
    entries.push_back(fairway_.entry_or_nearest(seed));
    starts.push_back(entries.back().position);
  }
  const SegmentTree start_tree = SegmentTree::of_points(starts);

  // No way through water beats a straight line, so the nearest seed wins wherever it is in sight.
  Labels labels(layout_.places.size());
  std::vector<bool> exact(layout_.places.size());
  std::vector<int> hidden;
  for (int vertex = 0; vertex < std::ssize(layout_.places); ++vertex) {
    const Point place = layout_.places[vertex];
    const Foot nearest =
        vertex < std::ssize(nodes()) ? start_tree.nearest(place).value_or(Foot{}) : Foot{};
    if (nearest.id >= 0 && sees(entries[nearest.id], vertex)) {
      exact[vertex] = true;
      labels.offer(vertex, nearest.distance_m, nearest.id);
    } else {
      hidden.push_back(vertex);
    }
  }
  if (hidden.front() < std::ssize(nodes())) {
    for (const int vertex : hidden) {
      const auto seed =
          start_tree.nearest_if(layout_.places[vertex], kReach * layout_.spacing_m,
                                [&](const Foot& foot) { return sees(entries[foot.id], vertex); });
      if (seed) labels.offer(vertex, seed->distance_m, seed->id);
    }
    graph_.spread(labels, exact);
  }
  labels.distance_m.resize(layout_.node_count);
  labels.source.resize(layout_.node_count);
  return labels;
}

std::vector<double> NodeNetwork::distances_from_m(
    std::span<const std::pair<std::size_t, double>> starts) const {
  Labels labels(layout_.places.size());
  for (const auto& [node, gone_m] : starts) labels.offer(static_cast<int>(node), gone_m, 0);
  graph_.spread(labels);
  labels.distance_m.resize(layout_.node_count);
  return std::move(labels.distance_m);
}

std::size_t NodeNetwork::nearest_node(Point position) const {
  const Foot entry = fairway_.entry_or_nearest(position);
  const auto node = place_tree_.nearest_if(
      entry.position, layout_.spacing_m,
      [&](const Foot& foot) { return foot.id < std::ssize(nodes()) && sees(entry, foot.id); });
  if (node) return node->id;
  const auto bank = place_tree_.nearest_if(entry.position, kInfinity, [&](const Foot& foot) {
    return to_nodes_.source[foot.id] >= 0 && sees(entry, foot.id);
  });
  return bank ? to_nodes_.source[bank->id] : 0;
}

}  // namespace flotilla::water
