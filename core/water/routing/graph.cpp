#include "core/water/routing/graph.hpp"

#define BOOST_ALLOW_DEPRECATED_HEADERS  // Boost.Graph 1.74 includes some itself.
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>

namespace flotilla::water {
namespace {

struct Weight {
  double length_m = 0;
};

using SparseRows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Weight,
                                                      boost::no_property, unsigned, unsigned>;

struct PropagateSource : boost::default_dijkstra_visitor {
  void edge_relaxed(SparseRows::edge_descriptor edge, const SparseRows& graph) const {
    labels->source[target(edge, graph)] = labels->source[source(edge, graph)];
  }
  Labels* labels = nullptr;
};

}  // namespace

struct Graph::Rows {
  SparseRows graph;
};

Graph::Graph(std::span<const Point> places, std::span<const Leg> legs,
             std::span<const double> costs_m) {
  std::vector<std::pair<unsigned, unsigned>> edges;
  std::vector<Weight> weights;
  for (std::size_t leg = 0; leg < legs.size(); ++leg) {
    const auto [a, b] = legs[leg];
    edges.emplace_back(a, b);
    edges.emplace_back(b, a);
    weights.insert(weights.end(), 2,
                   {costs_m.empty() ? distance_m(places[a], places[b]) : costs_m[leg]});
  }
  rows_ =
      std::make_unique<Rows>(Rows{SparseRows(boost::edges_are_unsorted_multi_pass, edges.begin(),
                                             edges.end(), weights.begin(), places.size())});
}

Graph::~Graph() = default;

void Graph::dijkstra(Labels& labels, const std::vector<bool>& exact) const {
  const SparseRows& graph = rows_->graph;
  const unsigned count = num_vertices(graph);
  std::vector<boost::default_color_type> colours(count, boost::white_color);
  for (unsigned vertex = 0; vertex < exact.size(); ++vertex) {
    if (exact[vertex]) colours[vertex] = boost::black_color;
  }
  std::vector<unsigned> starts;
  for (unsigned vertex = 0; vertex < count; ++vertex) {
    if (colours[vertex] == boost::black_color) continue;
    if (!exact.empty()) {
      for (auto [edge, end] = out_edges(vertex, graph); edge != end; ++edge) {
        const unsigned other = target(*edge, graph);
        if (colours[other] != boost::black_color) continue;
        labels.offer(static_cast<int>(vertex), labels.distance_m[other] + graph[*edge].length_m,
                     labels.source[other]);
      }
    }
    if (labels.distance_m[vertex] < kInfinity) starts.push_back(vertex);
  }
  const auto by_vertex = [&](auto& values) {
    return boost::make_iterator_property_map(values.begin(), get(boost::vertex_index, graph));
  };
  PropagateSource visitor;
  visitor.labels = &labels;
  boost::dijkstra_shortest_paths_no_init(
      graph, starts.begin(), starts.end(), by_vertex(labels.previous), by_vertex(labels.distance_m),
      get(&Weight::length_m, graph), get(boost::vertex_index, graph), std::less<>(), std::plus<>(),
      0.0, visitor, by_vertex(colours));
}

}  // namespace flotilla::water
