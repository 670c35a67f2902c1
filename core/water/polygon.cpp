#include "core/water/polygon.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "core/water/geometry/segment_tree.hpp"

namespace flotilla {
namespace {

/// Positive for an anticlockwise ring.
double signed_area_m2(const Path& ring) {
  double twice = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    twice += cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
  }
  return twice / 2;
}

/// One use of GEOS. A step that fails gives null, which later steps pass on to `polygons`.
class Geos {
  struct Destroy {
    GEOSContextHandle_t context;
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context, geometry); }
  };

 public:
  using Shape = std::unique_ptr<GEOSGeometry, Destroy>;

  Geos() {
    GEOSContext_setErrorMessageHandler_r(
        context_, [](const char* text, void* error) { *static_cast<std::string*>(error) = text; },
        &error_);
  }
  ~Geos() { GEOS_finish_r(context_); }
  Geos(const Geos&) = delete;
  Geos& operator=(const Geos&) = delete;

  template <class Function, class... Args>
  Shape apply(Function function, const Shape& shape, Args... args) {
    return own(shape ? function(context_, shape.get(), args...) : nullptr);
  }

  Shape shape(std::span<const Polygon> polygons) {
    std::vector<GEOSGeometry*> members;
    for (const Polygon& polygon : polygons) {
      if (polygon.outer.size() < 3) continue;
      std::vector<GEOSGeometry*> holes;
      for (const Path& hole : polygon.holes) {
        if (hole.size() >= 3) holes.push_back(ring(hole));
      }
      members.push_back(
          GEOSGeom_createPolygon_r(context_, ring(polygon.outer), holes.data(), holes.size()));
    }
    return own(
        GEOSGeom_createCollection_r(context_, GEOS_MULTIPOLYGON, members.data(), members.size()));
  }

  /// Unlike one buffer of the whole collection, it is not slowed by many overlaps.
  Shape discs(std::span<const Point> points, double radius_m, int chords) {
    std::vector<GEOSGeometry*> members;
    for (const Point point : points) {
      const Shape centre = own(GEOSGeom_createPointFromXY_r(context_, point.x, point.y));
      members.push_back(apply(GEOSBuffer_r, centre, radius_m, chords).release());
    }
    return apply(GEOSUnaryUnion_r,
                 own(GEOSGeom_createCollection_r(context_, GEOS_MULTIPOLYGON, members.data(),
                                                 members.size())));
  }

  /// The structure method unites overlapping shells; the default one would cancel them out.
  Shape repaired(const Shape& shape) {
    GEOSMakeValidParams* params = GEOSMakeValidParams_create_r(context_);
    GEOSMakeValidParams_setMethod_r(context_, params, GEOS_MAKE_VALID_STRUCTURE);
    GEOSMakeValidParams_setKeepCollapsed_r(context_, params, 0);
    Shape result = apply(GEOSMakeValidWithParams_r, shape, params);
    GEOSMakeValidParams_destroy_r(context_, params);
    return result;
  }

  bool is_valid(const Shape& shape) { return shape && GEOSisValid_r(context_, shape.get()) == 1; }

  Result<std::vector<Polygon>> polygons(const Shape& shape) {
    if (!shape) return invalid("the outline cannot be repaired: {}", error_);
    std::vector<Polygon> result;
    collect(shape.get(), result);
    std::ranges::stable_sort(result, std::greater{}, [](const Polygon& p) { return area_m2(p); });
    return result;
  }

 private:
  Shape own(GEOSGeometry* geometry) { return Shape(geometry, Destroy{context_}); }

  GEOSGeometry* ring(const Path& path) {
    GEOSCoordSequence* points = GEOSCoordSeq_create_r(context_, path.size() + 1, 2);
    for (std::size_t i = 0; i <= path.size(); ++i) {
      const Point point = path[i % path.size()];
      GEOSCoordSeq_setXY_r(context_, points, i, point.x, point.y);
    }
    return GEOSGeom_createLinearRing_r(context_, points);
  }

  Path path(const GEOSGeometry* ring, bool anticlockwise) {
    const GEOSCoordSequence* points = GEOSGeom_getCoordSeq_r(context_, ring);
    Path result(GEOSGeomGetNumPoints_r(context_, ring));
    for (std::size_t i = 0; i < result.size(); ++i) {
      GEOSCoordSeq_getXY_r(context_, points, i, &result[i].x, &result[i].y);
    }
    result.erase(std::unique(result.begin(), result.end()), result.end());
    result.pop_back();
    if ((signed_area_m2(result) > 0) != anticlockwise) std::ranges::reverse(result);
    return result;
  }

  void collect(const GEOSGeometry* geometry, std::vector<Polygon>& result) {
    if (GEOSisEmpty_r(context_, geometry) != 0) return;
    const int type = GEOSGeomTypeId_r(context_, geometry);
    if (type == GEOS_POLYGON) {
      result.push_back({path(GEOSGetExteriorRing_r(context_, geometry), true)});
      for (int i = 0; i < GEOSGetNumInteriorRings_r(context_, geometry); ++i) {
        result.back().holes.push_back(path(GEOSGetInteriorRingN_r(context_, geometry, i), false));
      }
    } else if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION) {
      for (int i = 0; i < GEOSGetNumGeometries_r(context_, geometry); ++i) {
        collect(GEOSGetGeometryN_r(context_, geometry, i), result);
      }
    }
  }

  GEOSContextHandle_t context_ = GEOS_init_r();
  std::string error_;
};

template <class Function>
Result<std::vector<Polygon>> overlay(Function function, std::span<const Polygon> a,
                                     std::span<const Polygon> b) {
  Geos geos;
  return geos.polygons(geos.apply(function, geos.shape(a), geos.shape(b).get()));
}

}  // namespace

double area_m2(const Polygon& polygon) {
  double total_m2 = std::abs(signed_area_m2(polygon.outer));
  for (const Path& hole : polygon.holes) total_m2 -= std::abs(signed_area_m2(hole));
  return total_m2;
}

double area_m2(std::span<const Polygon> polygons) {
  double total_m2 = 0;
  for (const Polygon& polygon : polygons) total_m2 += area_m2(polygon);
  return total_m2;
}

Box bounds_of(std::span<const Polygon> polygons) {
  Box box = water::kEmptyBox;
  for (const Polygon& polygon : polygons) {
    for (const Point point : polygon.outer) box = water::including(box, point);
  }
  return box;
}

std::vector<const Path*> rings_of(std::span<const Polygon> polygons) {
  std::vector<const Path*> rings;
  for (const Polygon& polygon : polygons) {
    rings.push_back(&polygon.outer);
    for (const Path& hole : polygon.holes) rings.push_back(&hole);
  }
  return rings;
}

Result<std::vector<Polygon>> merged(std::span<const Polygon> polygons) {
  Geos geos;
  const Geos::Shape shape = geos.shape(polygons);
  return geos.is_valid(shape) ? geos.polygons(shape) : geos.polygons(geos.repaired(shape));
}

Result<std::vector<Polygon>> intersection(std::span<const Polygon> a, std::span<const Polygon> b) {
  return overlay(GEOSIntersection_r, a, b);
}

Result<std::vector<Polygon>> difference(std::span<const Polygon> a, std::span<const Polygon> b) {
  return overlay(GEOSDifference_r, a, b);
}

Result<std::vector<Polygon>> inset(std::span<const Polygon> polygons, double gap_m) {
  // With 3 chords a quadrant, one may span 45 degrees and so lies at 0.924 of the radius. GEOS
  // also moves the outline by up to 1% of the radius: 1.15 * 0.914 - 0.04 is still above 1.
  constexpr int kChordsPerQuadrant = 3;
  Geos geos;
  const Geos::Shape simpler =
      geos.apply(GEOSTopologyPreserveSimplify_r, geos.shape(polygons), 0.04 * gap_m);
  return geos.polygons(geos.apply(GEOSBuffer_r, simpler, -1.15 * gap_m, kChordsPerQuadrant));
}

Result<std::vector<Polygon>> neighbourhood(std::span<const Point> points, double reach_m,
                                           double bridge_m) {
  constexpr int kChordsPerQuadrant = 8;
  // One point from each small square is enough, however dense the points are.
  std::map<std::pair<double, double>, Point> squares;
  for (const Point point : points) {
    squares.try_emplace({std::floor(2 * point.x / reach_m), std::floor(2 * point.y / reach_m)},
                        point);
  }
  Path thinned;
  for (const auto& [square, point] : squares) thinned.push_back(point);
  Geos geos;
  const Geos::Shape grown = geos.discs(thinned, reach_m + bridge_m / 2, kChordsPerQuadrant);
  return geos.polygons(geos.apply(GEOSBuffer_r, grown, -bridge_m / 2, kChordsPerQuadrant));
}

}  // namespace flotilla
